from zenml import step

from sentishift.registry import check_reachable


@step
def check_registry() -> None:
    """Fails now, not after the training, if there is nowhere to publish."""
    check_reachable()
