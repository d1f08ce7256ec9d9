# Training on Kubeflow Pipelines, after `sentishift stack --kubeflow URL`; see docs/cluster.md.
name: reviews
sources: s3://sentishift/labelled/
targets: s3://sentishift/targets/*.csv
shards: 4
cluster:
  image: your-registry/sentishift:0.1.0-cpu
  gpu_image: your-registry/sentishift:0.1.0-cuda
  gpu_resource: nvidia.com/gpu
