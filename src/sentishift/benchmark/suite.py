"""What a file in `configs/benchmarks/` describes: tables, whose rows are ways to train."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from sentishift.config.encoders import Projection
from sentishift.config.fields import Name, Section, Seed
from sentishift.config.fitting import Encoding, FitConfig
from sentishift.config.methods import MethodConfig
from sentishift.methods import BASELINE


class Setup(Section):
    """All that decides a row's predictions, apart from the latents and the seed."""

    method: MethodConfig = MethodConfig(name=BASELINE)
    setting: Literal["combined", "single-best", "true-shares", "oracle"] = "combined"
    network: Literal["head", "text-cnn"] = "head"

    @field_validator("method", mode="before")
    @classmethod
    def _plain_unless_named(cls, method: object) -> object:
        return {"name": BASELINE} | method if isinstance(method, dict) else method

    @property
    def trains_on_target_labels(self) -> bool:
        return self.setting in ("true-shares", "oracle")


class Row(Setup):
    name: str
    projection: Projection = Projection()
    """In place of the setup, in tables of word vectors."""
    seeds: PositiveInt | None = None
    """Runs only the first few of the table's seeds."""
    uncorrected_name: str | None = None
    """Of a further row: the same WDIRL models, without their second step."""
    gain_over: str | None = None
    paper: dict[str, float] = {}

    @property
    def setup(self) -> Setup:
        return Setup(method=self.method, setting=self.setting, network=self.network)


class Table(Encoding):
    name: Name
    title: str
    data: Literal[
        "reviews5", "blitzer-raw", "amazon", "webis", "label-shift", "three-classes", "word-vectors"
    ]
    targets: Annotated[list[str], Field(min_length=1)]
    drop_overlap: bool = True
    seeds: Annotated[list[Seed], Field(min_length=1)] = [0, 1, 2]
    rows: Annotated[list[Row], Field(min_length=1)]
    headline: str
    """The row whose scores `--json` gives first."""
    whole_line: str | None = None
    """The name of a line under each row, with its score on all of the target's rows."""
    figures: list[Literal["stages", "tsne", "gain-by-shift", "start-of-w"]] = []

    @model_validator(mode="after")
    def _rows_are_known(self) -> Self:
        names = [row.name for row in self.rows]
        wanted = {self.headline, *(row.gain_over for row in self.rows if row.gain_over)}
        if len(set(names)) < len(names) or not wanted <= set(names):
            raise ValueError("name each row once, and refer only to those names")
        return self

    def row(self, name: str) -> Row:
        return next(row for row in self.rows if row.name == name)

    def with_schedules(self) -> Self:
        """Each method's schedule as it will run, which depends on whether the encoder is tuned."""
        methods = (
            FitConfig(preset=self.preset, encoder=self.encoder, method=row.method).method
            for row in self.rows
        )
        rows = [row.model_copy(update={"method": next(methods)}) for row in self.rows]
        return self.model_copy(update={"rows": rows})

    @property
    def shards(self) -> list[list[str]]:
        """Targets that share steps. Tuning takes long, so it is cached target by target."""
        return (
            [[target] for target in self.targets] if self.encoder.wanted_tuning else [self.targets]
        )

    @property
    def trials(self) -> list[tuple[Row, int]]:
        """Every row with the first seed, then with the next."""
        return [
            (row, seed)
            for turn, seed in enumerate(self.seeds)
            for row in self.rows
            if turn < (row.seeds or len(self.seeds))
        ]


class Suite(Section):
    tables: Annotated[list[Table], Field(min_length=1)]
