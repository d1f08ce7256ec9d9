"""The stages that both the pipeline and `sentishift.fit` run.

Each has a module of its own, because a step's cache key covers the modules that it imports.
"""
