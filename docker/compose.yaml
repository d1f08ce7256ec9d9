# The three servers, for trying the cluster's set-up out on one machine. See docs/cluster.md.
name: sentishift

x-s3: &s3
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a key}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a secret}
  AWS_ENDPOINT_URL: http://s3:8333

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    command: [server, -s3, -dir=/data, -ip=127.0.0.1, -s3.ip.bind=0.0.0.0, -master.telemetry=false]
    environment: *s3
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]
    restart: unless-stopped

  bucket:
    image: sentishift:cpu
    build: {context: .., dockerfile: docker/Dockerfile, args: [TORCH_INDEX]}
    command: [python, -c, "import s3fs; s3fs.S3FileSystem().makedirs('sentishift', exist_ok=True)"]
    environment: *s3
    depends_on: [s3]
    restart: on-failure

  mlflow:
    image: sentishift:cpu
    pull_policy: never
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --backend-store-uri=sqlite:////tmp/mlflow.db
      - --artifacts-destination=s3://sentishift/mlflow
    environment: *s3
    ports: ["127.0.0.1:5000:5000"]
    # The one folder that the image's user may write to.
    volumes: ["mlflow:/tmp"]
    depends_on:
      bucket: {condition: service_completed_successfully}
    restart: unless-stopped

  zenml:
    image: zenmldocker/zenml-server:0.98.0
    environment:
      ZENML_ANALYTICS_OPT_IN: "false"
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["zenml:/zenml/.zenconfig"]
    restart: unless-stopped

volumes: {s3: {}, mlflow: {}, zenml: {}}
