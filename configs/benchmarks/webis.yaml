# Figures under `paper` are those of Zhao et al. (2021), with fastText's vectors and a Bi-LSTM.
tables:
  - name: default
    title: "Webis-CLS-10, default settings"
    data: webis
    targets: &cells [de-books, de-dvd, de-music, en-books, en-dvd, en-music,
                     fr-books, fr-dvd, fr-music, jp-books, jp-dvd, jp-music]
    seeds: [0]
    whole_line: whole domain
    headline: auto
    rows:
      - name: source-only
      - name: auto
        method: auto
        gain_over: source-only

  - &table-4
    name: table-4
    title: "Table 4: Webis-CLS-10, frozen multilingual MiniLM"
    data: webis
    targets: *cells
    encoder:
      name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
      tune: false
      max_tokens: 128
      vectors: &vectors {languages: {de: de, fr: fr, jp: jp}}
    headline: C-CycleGAN
    rows:
      - name: Source-only, single-best
        setting: single-best
        seeds: 1
        paper: {de-books: 63.6, de-dvd: 64.7, de-music: 64.9, en-books: 65.3, en-dvd: 62.5, en-music: 63.3,
                fr-books: 65.3, fr-dvd: 64.3, fr-music: 64.2, jp-books: 63.5, jp-dvd: 63.5, jp-music: 64.8}
      - name: Source-only, combined
        paper: {de-books: 61.5, de-dvd: 64.6, de-music: 63.6, en-books: 63.7, en-dvd: 65.0, en-music: 60.1,
                fr-books: 63.6, fr-dvd: 63.0, fr-music: 63.4, jp-books: 63.7, jp-dvd: 62.7, jp-music: 64.0}
      - name: G frozen at the identity
        method: {name: c-cyclegan, cyclegan: {generator: identity}}
      - name: C-CycleGAN
        method: c-cyclegan
        gain_over: G frozen at the identity
        paper: {de-books: 78.3, de-dvd: 78.4, de-music: 79.1, en-books: 78.0, en-dvd: 77.8, en-music: 79.0,
                fr-books: 78.6, fr-dvd: 77.6, fr-music: 76.9, jp-books: 75.2, jp-dvd: 74.9, jp-music: 76.8}
      - name: Oracle, TextCNN
        method: {steps: 400, batch_size: 64, learning_rate: 0.003, weight_decay: 0.1}
        setting: oracle
        network: text-cnn
        seeds: 1
        paper: {de-books: 83.2, de-dvd: 89.0, de-music: 88.2, en-books: 85.2, en-dvd: 85.5, en-music: 81.1,
                fr-books: 88.3, fr-dvd: 77.6, fr-music: 84.1, jp-books: 60.4, jp-dvd: 61.8, jp-music: 69.4}

  - <<: *table-4
    name: table-4-bilstm
    title: "Table 4: Webis-CLS-10, projected word vectors and the Bi-LSTM"
    seeds: [0]
    encoder: {name: bilstm, max_tokens: 128, vectors: *vectors}
