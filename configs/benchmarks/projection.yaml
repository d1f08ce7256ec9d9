tables:
  - name: projection
    title: "Precision@1 on test words that are spelt unlike their translation"
    data: word-vectors
    targets: [es-en, it-en]
    whole_line: all test words
    headline: Self-learning from identical strings
    rows:
      - name: Procrustes on the dictionary
        projection: {start: dictionary, self_learning: false}
        seeds: 1
      - name: Self-learning from the dictionary
        projection: dictionary
      - name: Self-learning from identical strings
        projection: identical
      - name: Self-learning from nothing
        projection: nothing
