"""One configuration for YAML, the command line and Python."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentishift.errors import SentishiftError, one_line
from sentishift.methods import METHODS

DEFAULT_ENCODER = "intfloat/e5-small-v2"
BENCHMARK_PREFIX = "reviews5:"
MAX_DEFAULT_SHARDS = 8
STEPS_AFTER_TUNING = 300

Settings = TypeVar("Settings", bound=BaseModel)


def _absolute(path: str, info: ValidationInfo) -> str:
    return str(((info.context or {}).get("folder", Path()) / Path(path).expanduser()).absolute())


def _data_location(path: str, info: ValidationInfo) -> str:
    return path if path.startswith(BENCHMARK_PREFIX) else _absolute(path, info)


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("use only letters, digits, '_', '.' and '-'")
    return name


def _text_if_path(value: object) -> object:
    return str(value) if isinstance(value, Path) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | Path | Mapping) else value


Text = Annotated[str, BeforeValidator(_text_if_path), Field(min_length=1)]
Location = Annotated[Text, AfterValidator(_data_location)]
Name = Annotated[str, AfterValidator(_plain_name)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    shorthand: ClassVar[str | None] = None
    """The key that a bare string stands for, as in `method: wdirl-cmd`."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return {cls.shorthand: value} if cls.shorthand and isinstance(value, str | Path) else value


class SourceFile(Section):
    shorthand = "path"
    path: Location
    name: Name | None = None


class TargetFile(SourceFile):
    test_path: Location | None = None


class Columns(Section):
    text_column: str | None = None
    label_column: str | None = None
    domain_column: str | None = None


class EncoderChoice(Section):
    """What fixes the tokens and the shape of the latents."""

    name: Text = DEFAULT_ENCODER
    revision: str | None = None
    prefix: str | None = None
    pooling: Literal["mean", "cls"] | None = None
    max_tokens: Annotated[int, Field(ge=16)] = 512
    max_features: PositiveInt = 5000
    precision: Literal["auto", "fp32", "bf16"] = "auto"

    @field_validator("name")
    @classmethod
    def _absolute_if_folder(cls, name: str, info: ValidationInfo) -> str:
        folder = _absolute(name, info)
        return folder if (Path(folder) / "config.json").is_file() else name


class Tuning(Section):
    rows: PositiveInt = 10_000
    epochs: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    max_tokens: Annotated[int, Field(ge=16)] = 128


class EncoderConfig(EncoderChoice):
    shorthand = "name"
    tune: bool = True
    tuning: Tuning = Tuning()

    @property
    def choice(self) -> EncoderChoice:
        return EncoderChoice(**self.model_dump(exclude={"tune", "tuning"}))

    @property
    def wanted_tuning(self) -> Tuning | None:
        return self.tuning if self.tune and self.name != "tfidf" else None


class MethodConfig(Section):
    shorthand = "name"
    name: str = "source-only"
    steps: PositiveInt = 1000
    batch_size: Annotated[int, Field(ge=2)] = 128
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 1.0

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in METHODS:
            raise ValueError(f"'{name}' is not a method; choose from {', '.join(METHODS)}")
        return name


class FitConfig(Columns):
    """Everything that decides a model, apart from the data."""

    encoder: EncoderConfig = EncoderConfig()
    method: MethodConfig = Field(default=MethodConfig(), validate_default=True)
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @field_validator("method")
    @classmethod
    def _shorter_after_tuning(cls, method: MethodConfig, info: ValidationInfo) -> MethodConfig:
        """Tuning has parted the classes already; a long schedule only fits the tuned rows."""
        encoder = info.data.get("encoder")
        if encoder and encoder.wanted_tuning and "steps" not in method.model_fields_set:
            return method.model_copy(update={"steps": STEPS_AFTER_TUNING})
        return method

    @property
    def columns(self) -> Columns:
        return Columns(**self.model_dump(include=set(Columns.model_fields)))


class RunConfig(FitConfig):
    name: Name = "reviews"
    sources: Annotated[list[SourceFile], BeforeValidator(_listed), Field(min_length=1)]
    targets: Annotated[list[TargetFile], BeforeValidator(_listed), Field(min_length=1)]
    out: Annotated[Text, AfterValidator(_absolute)] | None = None
    shards: PositiveInt | None = None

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


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or one_line(error)
        raise SentishiftError(f"{place}: not readable as YAML ({problem}). Mend it.") from error
    if not isinstance(values, dict):
        raise SentishiftError(f"{path}: holds no settings. Add 'sources' and 'targets'.")
    return values


def parse(
    kind: type[Settings], values: Mapping[str, Any], origin: str, folder: Path = Path()
) -> Settings:
    """Relative paths among the values are taken from `folder`."""
    try:
        return kind.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise SentishiftError(f"{origin}: {_first_problem(error)}") from None


def _first_problem(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add it."
    if problem["type"] != "extra_forbidden":
        return f"'{key}': {problem['msg'].removeprefix('Value error, ')}."
    sections = (RunConfig, EncoderConfig, Tuning, MethodConfig, TargetFile)
    spelling = str(problem["loc"][-1])
    known = {name for section in sections for name in section.model_fields}
    if spelling in known:
        return f"unknown key '{key}'. It belongs elsewhere; see docs/configuration.md."
    close = difflib.get_close_matches(spelling, known, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else "See docs/configuration.md."
    return f"unknown key '{key}'. {remedy}"
