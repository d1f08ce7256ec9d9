"""ZenML materializers: Parquet, safetensors and JSON, each with a content hash."""
