"""What the estimates for a held-out source were worth, once its labels are looked at."""

from statistics import fmean
from typing import Any

AVERAGED = ("accuracy", "source_only_accuracy", "gain", "accuracy_error", "share_error")


def against_truth(
    assessment: dict[str, Any], metrics: dict[str, Any], baseline: dict[str, Any]
) -> dict[str, Any]:
    """The errors are absolute; that of the shares is the mean over the classes."""
    estimated, rows = assessment["class_shares"], metrics["whole"]["rows"]
    true = {
        name: sum(row) / rows for name, row in zip(estimated, metrics["confusion"], strict=True)
    }
    accuracy, plain = metrics["whole"]["accuracy"], baseline["whole"]["accuracy"]
    low, high = assessment["estimated_accuracy_interval"]
    intervals = assessment["class_share_intervals"]
    return {
        "rows": rows,
        "chosen": assessment["chosen"],
        "verdict": assessment["verdict"],
        "accuracy": accuracy,
        "source_only_accuracy": plain,
        "gain": accuracy - plain,
        "estimated_accuracy": assessment["estimated_accuracy"],
        "estimated_accuracy_interval": [low, high],
        "accuracy_error": abs(assessment["estimated_accuracy"] - accuracy),
        "accuracy_is_covered": low <= accuracy <= high,
        "true_shares": true,
        "class_shares": estimated,
        "class_share_intervals": intervals,
        "share_error": fmean(abs(estimated[name] - share) for name, share in true.items()),
        "shares_are_covered": all(a <= true[name] <= b for name, (a, b) in intervals.items()),
    }


def summarised(targets: dict[str, dict[str, Any]]) -> dict[str, Any]:
    means = {f"mean_{key}": fmean(each[key] for each in targets.values()) for key in AVERAGED}
    return means | {"targets": targets}
