# Scores a file with the champion of the bundled example. See docs/serving.md.
model: models:/demo-kitchen@champion
input: ../examples/headphones.csv
output: ../scored
format: csv
