"""The steps that `benchmark_pipeline` has beside those of `mda_pipeline`."""
