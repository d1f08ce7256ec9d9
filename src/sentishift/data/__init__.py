"""From users' files to sources and targets."""
