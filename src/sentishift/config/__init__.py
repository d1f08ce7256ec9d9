"""One configuration for YAML, the command line and Python."""
