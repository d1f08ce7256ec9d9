tables:
  - name: default
    title: "Amazon's raw reviews, default settings"
    data: blitzer-raw
    targets: [books, dvd, kitchen, electronics]
    seeds: [0]
    headline: auto
    rows:
      - name: source-only
      - name: auto
        method: auto
        gain_over: source-only
