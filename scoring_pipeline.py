"""Makes `zenml pipeline run scoring_pipeline` resolve, in the way of `mda_pipeline`."""

import sys

import mda_pipeline  # noqa: F401
from pipelines.scoring import scoring_pipeline

sys.modules[__name__] = scoring_pipeline  # type: ignore[assignment]
