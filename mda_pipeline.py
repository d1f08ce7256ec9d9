"""Makes `zenml pipeline run mda_pipeline` resolve, from a checkout and from a wheel."""

import sys
from pathlib import Path

from zenml.utils import source_utils

import sentishift
from sentishift.environment import rare_collections

# A wheel keeps steps/, pipelines/ and materializers/ inside the package, out of users' way.
_packaged = Path(sentishift.__file__).parent / "project"
_project = str(_packaged if _packaged.is_dir() else Path(__file__).parent)
sys.path.insert(0, _project)
source_utils.set_custom_source_root(_project)

with rare_collections():
    from pipelines.mda import mda_pipeline

# ZenML reads a source without a dot as a module, and needs that to be the pipeline.
sys.modules[__name__] = mda_pipeline  # type: ignore[assignment]
