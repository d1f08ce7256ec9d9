"""ZenML materializers: Parquet and safetensors, each with a content hash."""
