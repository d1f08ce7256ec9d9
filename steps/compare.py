from typing import Annotated, Any

from zenml import step

from materializers.checkpoints import Checkpoints
from sentishift.backtest import against_truth, summarised


@step
def compare(
    classifiers: list[Checkpoints], metrics: list[dict[str, Any]], baselines: list[dict[str, Any]]
) -> Annotated[dict[str, Any], "backtest"]:
    """Sets each held-out source's estimates beside what its labels show."""
    return summarised(
        {
            name: against_truth(classifier.settings["assessment"], ours[name], plain[name])
            for trained, ours, plain in zip(classifiers, metrics, baselines, strict=True)
            for name, classifier in trained.items()
        }
    )
