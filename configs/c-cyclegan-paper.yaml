# C-CycleGAN with every setting that its paper states. It is here to be compared with, not to be
# used: see docs/papers.md.
name: c-cyclegan-paper
sources:
  - reviews5:laptop/train
  - reviews5:restaurant/train
  - reviews5:movie1/train
  - reviews5:movie2/train
targets:
  - path: reviews5:camera/train
    test_path: reviews5:camera/test
encoder:
  name: bilstm
  autoencoder: {long_memory: false, decoder_speed: 1, halve_every: 200}
method:
  name: c-cyclegan
  optimiser: adam
  steps: 1000
  batch_size: 64
  learning_rate: 0.0001
  halve_every: 100
  weight_decay: 0.0001
  standardise: false
  head_layers: 4
  cyclegan:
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
