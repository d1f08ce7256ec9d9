# WDIRL's experiments. Targets are named source-target, then the positive percentage if not 75.
tables:
  - &two-classes
    name: two-classes
    title: "WDIRL's Table 1: Amazon's features, balanced source, target 75% positive"
    data: label-shift
    targets: [books-dvd, books-electronics, books-kitchen, dvd-books,
              dvd-electronics, dvd-kitchen, electronics-books, electronics-dvd,
              electronics-kitchen, kitchen-books, kitchen-dvd, kitchen-electronics]
    encoder: features
    headline: CMD††
    rows:
      - name: Source-only
      - name: CMD
        method: cmd
      - name: CMD††
        method: wdirl-cmd
        uncorrected_name: CMD†
        gain_over: Source-only
      - name: CMD*
        method: wdirl-cmd
        setting: true-shares
      - name: DANN
        method: dann
      - name: DANN††
        method: wdirl-dann
        uncorrected_name: DANN†
        gain_over: Source-only
      - name: DANN*
        method: wdirl-dann
        setting: true-shares
      - name: CMD††, per-class moments
        method: {name: wdirl-cmd, wdirl: {moments: per-class}}
        seeds: 1
      - name: CMD††, the paper's RMSprop
        method: {name: wdirl-cmd, optimiser: rmsprop, learning_rate: 0.005, weight_decay: 0}
        seeds: 1

  - <<: *two-classes
    name: three-classes
    title: "WDIRL's Table 2: 1-2, 4 and 5 stars, balanced source, target 1:3:2"
    data: three-classes
    encoder: tfidf

  - name: degrees
    title: "WDIRL's Figure 2: the degree of label shift"
    data: label-shift
    targets: [books-dvd-10, books-dvd-25, books-dvd-50,
              books-dvd-75, books-dvd-90, dvd-electronics-10,
              dvd-electronics-25, dvd-electronics-50, dvd-electronics-75,
              dvd-electronics-90]
    encoder: features
    seeds: [0]
    figures: [gain-by-shift]
    headline: CMD††
    rows:
      - name: Source-only
      - name: CMD
        method: cmd
      - name: CMD††
        method: wdirl-cmd
      - name: CMD*
        method: wdirl-cmd
        setting: true-shares

  - name: starts
    title: "WDIRL's Figure 1: the start of w"
    data: label-shift
    targets: [books-dvd, electronics-kitchen, books-kitchen, dvd-electronics]
    encoder: features
    seeds: [0]
    figures: [start-of-w]
    headline: CMD††
    rows:
      - name: CMD
        method: cmd
      - name: CMD††
        method: wdirl-cmd
      - name: CMD†† from 10%
        method: {name: wdirl-cmd, wdirl: {shares: {negative: 90, positive: 10}}}
      - name: CMD†† from 30%
        method: {name: wdirl-cmd, wdirl: {shares: {negative: 70, positive: 30}}}
      - name: CMD†† from 50%
        method: {name: wdirl-cmd, wdirl: {shares: {negative: 50, positive: 50}}}
      - name: CMD†† from 70%
        method: {name: wdirl-cmd, wdirl: {shares: {negative: 30, positive: 70}}}
      - name: CMD†† from 90%
        method: {name: wdirl-cmd, wdirl: {shares: {negative: 10, positive: 90}}}
