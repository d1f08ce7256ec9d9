"""What the training and the scoring pipeline are given."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentishift.config.data import TargetFile
from sentishift.config.fields import ONE_OR_MANY, Location, Name, Section, Share, Text, absolute
from sentishift.config.fitting import SourcedConfig
from sentishift.data.locations import is_url
from sentishift.data.public import is_public

MAX_DEFAULT_SHARDS = 8


def _reachable_from_pods(locations: Iterable[str]) -> None:
    for location in locations:
        if not is_url(location) and not is_public(location):
            raise ValueError(
                f"{location} is on this machine, and nothing is uploaded to the cluster. Give a "
                "URL such as s3://bucket/reviews.csv, or file:///path for a mounted volume"
            )


class Promotion(Section):
    automatic: bool = True
    margin: Share = 0.01
    reference: Annotated[list[Location], ONE_OR_MANY] = []


class Cluster(Section):
    image: Text
    gpu_image: Text | None = None
    """Without one, every step runs on a CPU."""
    gpu_resource: Text = "nvidia.com/gpu"
    deadline_hours: PositiveFloat = 24
    """Runs never overlap, so one that hung for ever would end the schedule."""


class RunConfig(SourcedConfig):
    name: Name = "reviews"
    targets: Annotated[list[TargetFile], ONE_OR_MANY, Field(min_length=1)]
    target_labels: Annotated[list[Location], ONE_OR_MANY] = []
    promotion: Promotion = Promotion()
    out: Annotated[Text, AfterValidator(absolute)] | None = None
    shards: PositiveInt | None = None
    cluster: Cluster | None = None

    @property
    def locations(self) -> list[str]:
        files = [each.path for each in [*self.sources, *self.targets]]
        tests = [each.test_path for each in self.targets if each.test_path]
        return [*files, *tests, *self.target_labels, *self.promotion.reference]

    @model_validator(mode="after")
    def _suits_the_cluster(self) -> Self:
        if self.cluster:
            _reachable_from_pods(self.locations)
        if self.cluster and self.out:
            raise ValueError("a pod's files do not outlive it, so leave 'out' out on a cluster")
        return self

    @field_validator("out")
    @classmethod
    def _can_be_a_folder(cls, out: str | None) -> str | None:
        for path in [Path(out), *Path(out).parents] if out else []:
            if path.is_file():
                raise ValueError(f"{path} is a file; give a folder")
        return out

    @property
    def shard_count(self) -> int:
        return self.shards or min(len(self.targets), MAX_DEFAULT_SHARDS)


class ScoringConfig(Section):
    model: Text
    input: Location
    output: Location
    format: Literal["parquet", "csv", "tsv", "jsonl"] = "parquet"
    text_column: str | list[str] | None = None
    shards: PositiveInt = 1
    part_rows: PositiveInt = 20_000
    cluster: Cluster | None = None

    @field_validator("model")
    @classmethod
    def _registered_or_a_folder(cls, model: str, info: ValidationInfo) -> str:
        return model if model.startswith("models:/") else absolute(model, info)

    @model_validator(mode="after")
    def _suits_the_cluster(self) -> Self:
        if self.cluster:
            _reachable_from_pods([self.input, self.output])
        if self.cluster and not self.model.startswith("models:/"):
            raise ValueError("on a cluster, give the model as models:/NAME@champion")
        return self
