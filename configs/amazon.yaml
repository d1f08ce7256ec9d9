# Ready-made feature vectors, in svmlight's form.
name: amazon
sources:
  - amazon:dvd/train
  - amazon:electronics/train
  - amazon:kitchen/train
targets:
  - path: amazon:books/train
    test_path: amazon:books/test
encoder: features
method: c-cyclegan
