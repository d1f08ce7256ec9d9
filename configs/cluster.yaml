# Retraining on Kubernetes. Put your own images and bucket in; see docs/cluster.md.
name: reviews
sources: s3://sentishift/labelled/
# Each file is a target, and one that is added later gets its model in the next run.
targets: s3://sentishift/targets/*.csv
# So many targets are trained at once.
shards: 4
cluster:
  image: your-registry/sentishift:0.1.0-cpu
  gpu_image: your-registry/sentishift:0.1.0-cuda
