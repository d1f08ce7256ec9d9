# Figures under `paper` are those of Zhao et al. (2021), on 200 test rows a domain.
tables:
  - name: default
    title: "Amazon's 5,000 features, default settings"
    data: amazon
    targets: [books, dvd, kitchen, electronics]
    encoder: features
    seeds: [0]
    whole_line: whole domain
    headline: auto
    rows:
      - name: source-only
      - name: auto
        method: auto
        gain_over: source-only

  - name: table-3
    title: "Table 3: Amazon's 5,000 features"
    data: amazon
    targets: [books, dvd, kitchen, electronics]
    encoder: features
    headline: C-CycleGAN
    rows:
      - name: Source-only, single-best
        setting: single-best
        paper: {books: 75.4, dvd: 81.3, kitchen: 86.5, electronics: 86.5}
      - name: Source-only, combined
        paper: {books: 76.5, dvd: 81.6, kitchen: 86.7, electronics: 85.3}
      - name: DANN, single-best
        method: dann
        setting: single-best
        seeds: 1
        paper: {books: 76.5, dvd: 77.2, kitchen: 83.6, electronics: 84.3}
      - name: ADDA, single-best
        method: adda
        setting: single-best
        seeds: 1
        paper: {books: 74.4, dvd: 78.2, kitchen: 82.6, electronics: 82.1}
      - name: DAAN, single-best
        method: daan
        setting: single-best
        seeds: 1
        paper: {books: 77.2, dvd: 76.8, kitchen: 83.5, electronics: 86.5}
      - name: DANN, combined
        method: dann
        paper: {books: 77.9, dvd: 78.9, kitchen: 84.9, electronics: 86.4}
      - name: ADDA, combined
        method: adda
        paper: {books: 76.6, dvd: 77.1, kitchen: 82.5, electronics: 82.5}
      - name: DAAN, combined
        method: daan
        paper: {books: 78.4, dvd: 77.6, kitchen: 85.4, electronics: 87.2}
      - name: MDAN
        method: mdan
        paper: {books: 78.0, dvd: 85.0, kitchen: 85.3, electronics: 86.3}
      - name: MoE
        method: moe
        paper: {books: 78.9, dvd: 81.3, kitchen: 87.4, electronics: 87.9}
      - name: CMSS
        method: cmss
        paper: {books: 78.1, dvd: 80.2, kitchen: 87.2, electronics: 87.2}
      - name: G frozen at the identity
        method: {name: c-cyclegan, cyclegan: {generator: identity}}
      - name: C-CycleGAN
        method: c-cyclegan
        gain_over: G frozen at the identity
        paper: {books: 80.3, dvd: 82.2, kitchen: 88.9, electronics: 89.1}
      - name: Oracle
        setting: oracle
        paper: {books: 76.7, dvd: 81.3, kitchen: 87.1, electronics: 85.2}

  - name: departures
    title: "C-CycleGAN's defaults, with one departure from the paper undone at a time: Amazon"
    data: amazon
    targets: [books]
    seeds: [0]
    encoder: features
    headline: Defaults
    rows:
      - name: Source-only
      - name: Defaults
        method: c-cyclegan
      - name: Plain generators
        method: {name: c-cyclegan, cyclegan: {generator: plain}}
      - name: No limit on G's reach
        method: {name: c-cyclegan, cyclegan: {reach: 1000}}
      - name: Four layers in G and D
        method: {name: c-cyclegan, cyclegan: {hidden: [32, 32, 32]}}
      - name: D blind to classes
        method: {name: c-cyclegan, cyclegan: {by_class: false}}
      - name: No warm-up
        method: {name: c-cyclegan, cyclegan: {warm_up: 0}}
      - name: No weight averaging
        method: {name: c-cyclegan, cyclegan: {average_from: null}}
      - name: Head sees only G(z)
        method: {name: c-cyclegan, cyclegan: {raw_share: 0}}
      - name: Whole task gradient into G
        method: {name: c-cyclegan, cyclegan: {task_into_generator: 1}}
      - name: G and D at the head's rate
        method: {name: c-cyclegan, cyclegan: {speed: 1}}
      - name: GAN weight 0.1
        method: {name: c-cyclegan, cyclegan: {gan_weight: 0.1}}
      - name: Cycle loss summed
        method: {name: c-cyclegan, cyclegan: {cycle_per_dimension: false}}
      - name: Four layers in the head
        method: {name: c-cyclegan, head_layers: 4}
      - name: The paper's optimiser
        method: {name: c-cyclegan, optimiser: adam, learning_rate: 0.0001, halve_every: 100,
                 batch_size: 64, weight_decay: 0.0001}
      - name: Latents not scaled
        method: {name: c-cyclegan, standardise: false}
