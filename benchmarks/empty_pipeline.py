"""What ZenML costs by itself: a chain of steps that do nothing."""

from zenml import pipeline, step

STEPS = 11


@step
def nothing(number: int) -> None:
    pass


@pipeline
def empty() -> None:
    previous = None
    for number in range(STEPS):
        previous = nothing(number, after=previous)
