# One Reviews-5 target. `sentishift benchmark reviews5` scores all five.
name: reviews5
sources:
  - reviews5:camera/train
  - reviews5:restaurant/train
  - reviews5:movie1/train
  - reviews5:movie2/train
targets:
  - path: reviews5:laptop/train
    test_path: reviews5:laptop/test
