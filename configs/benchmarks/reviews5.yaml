# Figures under `paper` are those of Zhao et al. (2021), who leave the movie sets' overlap in.
tables:
  - name: default
    title: "Reviews-5 without the movie leak, default settings"
    data: reviews5
    targets: &domains [camera, laptop, restaurant, movie1, movie2]
    seeds: [0]
    whole_line: whole domain
    headline: auto
    rows:
      - name: source-only
      - name: auto
        method: auto
        gain_over: source-only
      - name: c-cyclegan
        method: c-cyclegan
        paper: {camera: 76.9, laptop: 78.4, restaurant: 79.7, movie1: 83.1, movie2: 88.3}
      - name: wdirl-cmd
        method: wdirl-cmd

  - &table-1
    name: table-1
    title: "Table 1: Reviews-5 as published, Bi-LSTM"
    data: reviews5
    targets: *domains
    drop_overlap: false
    encoder: bilstm
    figures: [stages, tsne]
    headline: C-CycleGAN, long schedule
    rows:
      - name: Source-only, single-best
        setting: single-best
        paper: {camera: 68.8, laptop: 62.5, restaurant: 64.0, movie1: 76.9, movie2: 75.8}
      - name: Source-only, combined
        paper: {camera: 69.6, laptop: 71.5, restaurant: 68.5, movie1: 77.0, movie2: 76.7}
      - name: DANN, single-best
        method: dann
        setting: single-best
        seeds: 1
        paper: {camera: 69.2, laptop: 72.6, restaurant: 68.5, movie1: 78.3, movie2: 80.7}
      - name: ADDA, single-best
        method: adda
        setting: single-best
        seeds: 1
        paper: {camera: 69.4, laptop: 73.2, restaurant: 69.6, movie1: 79.1, movie2: 81.5}
      - name: DAAN, single-best
        method: daan
        setting: single-best
        seeds: 1
        paper: {camera: 69.4, laptop: 73.8, restaurant: 71.6, movie1: 79.5, movie2: 82.8}
      - name: DANN, combined
        method: dann
        paper: {camera: 67.0, laptop: 73.3, restaurant: 68.2, movie1: 77.4, movie2: 80.8}
      - name: ADDA, combined
        method: adda
        paper: {camera: 69.6, laptop: 74.1, restaurant: 69.5, movie1: 80.5, movie2: 82.6}
      - name: DAAN, combined
        method: daan
        paper: {camera: 69.4, laptop: 74.6, restaurant: 72.4, movie1: 80.2, movie2: 83.2}
      - name: MDAN
        method: mdan
        paper: {camera: 65.0, laptop: 59.0, restaurant: 64.5, movie1: 60.8, movie2: 52.1}
      - name: MDAN, TextCNN
        method: {name: mdan, steps: 400, batch_size: 64, learning_rate: 0.003, weight_decay: 0.1}
        network: text-cnn
        seeds: 1
        paper: {camera: 68.0, laptop: 72.0, restaurant: 71.0, movie1: 77.4, movie2: 78.7}
      - name: MoE
        method: moe
      - name: CMSS
        method: cmss
        paper: {camera: 71.8, laptop: 75.4, restaurant: 73.3, movie1: 81.2, movie2: 85.6}
      - name: G frozen at the identity
        method: {name: c-cyclegan, cyclegan: {generator: identity}}
      - name: C-CycleGAN
        method: c-cyclegan
        gain_over: G frozen at the identity
        paper: {camera: 73.8, laptop: 76.0, restaurant: 76.0, movie1: 82.0, movie2: 87.5}
      - name: G frozen, long schedule
        method: {<<: &long {name: c-cyclegan, head_layers: 4, steps: 3000, batch_size: 256,
                            learning_rate: 0.001}, cyclegan: {generator: identity}}
        seeds: 1
      - name: C-CycleGAN, long schedule
        method: *long
        gain_over: G frozen, long schedule
        seeds: 1
        paper: {camera: 73.8, laptop: 76.0, restaurant: 76.0, movie1: 82.0, movie2: 87.5}
      - name: Oracle, TextCNN
        method: {steps: 400, batch_size: 64, learning_rate: 0.003, weight_decay: 0.1}
        setting: oracle
        network: text-cnn
        seeds: 1
        paper: {camera: 76.8, laptop: 77.5, restaurant: 77.5, movie1: 84.4, movie2: 90.6}

  - <<: *table-1
    name: table-1-no-leak
    title: "Table 1 without the movie leak (the paper's rows have it), Bi-LSTM"
    drop_overlap: true
    seeds: [0]
    figures: []

  - &table-2
    name: table-2
    title: "Table 2: Reviews-5 as published, BERT's [CLS]"
    data: reviews5
    targets: *domains
    drop_overlap: false
    encoder: {name: google-bert/bert-base-uncased, pooling: cls, tune: false}
    headline: C-CycleGAN
    rows:
      - name: Source-only, single-best
        setting: single-best
        paper: {camera: 72.3, laptop: 74.5, restaurant: 75.4, movie1: 79.4, movie2: 83.1}
      - name: Source-only, combined
        paper: {camera: 73.6, laptop: 74.8, restaurant: 76.8, movie1: 80.1, movie2: 85.7}
      - name: G frozen at the identity
        method: {name: c-cyclegan, cyclegan: {generator: identity}}
      - name: C-CycleGAN
        method: c-cyclegan
        gain_over: G frozen at the identity
        paper: {camera: 76.9, laptop: 78.4, restaurant: 79.7, movie1: 83.1, movie2: 88.3}
      - name: Oracle
        setting: oracle
        paper: {camera: 78.3, laptop: 79.5, restaurant: 81.2, movie1: 85.1, movie2: 90.8}

  - <<: *table-2
    name: table-2-no-leak
    title: "Table 2 without the movie leak (the paper's rows have it), BERT's [CLS]"
    drop_overlap: true

  - name: ablations
    title: "Tables 5 and 6: Reviews-5 as published, Bi-LSTM"
    data: reviews5
    targets: *domains
    drop_overlap: false
    encoder: bilstm
    headline: C-CycleGAN, model-free
    rows:
      - name: CycleGAN
        method: {name: c-cyclegan, cyclegan: {curriculum: none}}
        paper: {camera: 68.7, laptop: 75.4, restaurant: 71.6, movie1: 82.5, movie2: 86.7}
      - name: MDAN + CycleGAN
        method: {name: mdan-cyclegan, cyclegan: {curriculum: none}}
        paper: {camera: 70.8, laptop: 75.2, restaurant: 71.2, movie1: 79.9, movie2: 86.2}
      - name: CycleGAN + CMSS
        method: {name: c-cyclegan, cyclegan: {curriculum: cmss}}
        paper: {camera: 71.5, laptop: 75.4, restaurant: 70.8, movie1: 81.1, movie2: 86.1}
      - name: C-CycleGAN, model-based
        method: {name: c-cyclegan, cyclegan: {curriculum: model-based}}
        paper: {camera: 72.8, laptop: 75.7, restaurant: 73.5, movie1: 81.7, movie2: 87.3}
      - name: C-CycleGAN, model-free
        method: c-cyclegan
        paper: {camera: 73.8, laptop: 76.0, restaurant: 76.0, movie1: 82.0, movie2: 87.5}
      - name: C-CycleGAN, no cycle loss
        method: {name: c-cyclegan, cyclegan: {cycle_weight: 0}}
        paper: {camera: 72.2, laptop: 73.1, restaurant: 72.0, movie1: 80.3, movie2: 85.1}

  - name: paper-exact
    title: "The paper's own settings: Reviews-5 as published, Bi-LSTM"
    data: reviews5
    targets: *domains
    drop_overlap: false
    seeds: [0]
    encoder: {name: bilstm, autoencoder: {long_memory: false, decoder_speed: 1, halve_every: 200}}
    headline: C-CycleGAN, paper-exact
    rows:
      - name: Source-only, default head
      - name: C-CycleGAN, paper-exact
        method: &paper
          name: c-cyclegan
          optimiser: adam
          steps: 1000
          batch_size: 64
          learning_rate: 0.0001
          halve_every: 100
          weight_decay: 0.0001
          standardise: false
          head_layers: 4
          cyclegan: &paper-gan
            generator: plain
            hidden: [128, 128, 128]
            by_class: false
            warm_up: 0
            raw_share: 0
            speed: 1
            average_from: null
            gan_weight: 0.1
            cycle_per_dimension: false
            task_into_generator: 1
        paper: {camera: 73.8, laptop: 76.0, restaurant: 76.0, movie1: 82.0, movie2: 87.5}
      - name: The same, G frozen at the identity
        method: {<<: *paper, cyclegan: {<<: *paper-gan, generator: identity}}

  - name: departures
    title: "C-CycleGAN's defaults, with one departure from the paper undone at a time: BERT, no leak"
    data: reviews5
    targets: *domains
    seeds: [0]
    encoder: {name: google-bert/bert-base-uncased, pooling: cls, tune: false}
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
