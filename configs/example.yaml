# A demonstration on a few model-written reviews. Its scores say nothing about accuracy.
name: demo
sources:
  - ../examples/books.csv
  - ../examples/hotels.csv
  - ../examples/headphones.csv
targets:
  - ../examples/kitchen.csv
