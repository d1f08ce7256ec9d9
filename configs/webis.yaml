# From English and French to German, through projected word vectors and the Bi-LSTM.
name: webis
sources:
  - webis:en-books/train
  - webis:fr-books/train
targets:
  - path: webis:de-books/train
    test_path: webis:de-books/test
encoder:
  name: bilstm
  max_tokens: 128
  vectors:
    languages: {fr-books: fr, de-books: de}
    # Without files, vectors are trained on the reviews:
    # files: {en: cc.en.300.vec.gz, fr: cc.fr.300.vec.gz, de: cc.de.300.vec.gz}
method: c-cyclegan
