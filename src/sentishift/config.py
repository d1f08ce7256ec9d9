"""One configuration for YAML, the command line and Python."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentishift.data.features import FEATURES_COLUMN
from sentishift.data.locations import is_url
from sentishift.data.public import is_public
from sentishift.data.records import MULTILINGUAL, USUAL
from sentishift.encoders import WORD_ENCODERS, encoder_kind
from sentishift.errors import SentishiftError
from sentishift.methods import AUTO, BASELINE, METHODS
from sentishift.presets import PRESETS, SMALL_ENCODER, merged

SCALE = re.compile(r"(-?\d{1,4})-(\d{1,4})")
MAX_DEFAULT_SHARDS = 8
SCHEDULE_AFTER_TUNING = {"steps": 300, "learning_rate": 1e-3}


def _absolute(path: str, info: ValidationInfo) -> str:
    return str(((info.context or {}).get("folder", Path()) / Path(path).expanduser()).absolute())


def _data_location(path: str, info: ValidationInfo) -> str:
    return path if is_public(path) or is_url(path) else _absolute(path, info)


def _absolute_if_folder(name: str, info: ValidationInfo) -> str:
    folder = _absolute(name, info)
    return folder if (Path(folder) / "config.json").is_file() else name


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("use only letters, digits, '_', '.' and '-'")
    return name


def _known_method(name: str) -> str:
    if name not in (AUTO, *METHODS):
        raise ValueError(f"'{name}' is not a method; choose from {', '.join([AUTO, *METHODS])}")
    return name


def _reachable_from_pods(locations: Iterable[str]) -> None:
    for location in locations:
        if not is_url(location) and not is_public(location):
            raise ValueError(
                f"{location} is on this machine, and nothing is uploaded to the cluster. Give a "
                "URL such as s3://bucket/reviews.csv, or file:///path for a mounted volume"
            )


def _text_if_path(value: object) -> object:
    return str(value) if isinstance(value, Path) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | Path | Mapping) else value


Text = Annotated[str, BeforeValidator(_text_if_path), Field(min_length=1)]
Location = Annotated[Text, AfterValidator(_data_location)]
EncoderName = Annotated[Text, AfterValidator(_absolute_if_folder)]
Name = Annotated[str, AfterValidator(_plain_name)]
Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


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


class LabelRules(Section):
    scale: str = "auto"
    middle: Literal["auto", "drop", "negative", "neutral", "positive"] = "auto"
    map: dict[Annotated[str, BeforeValidator(str)], str | None] = {}

    @field_validator("scale")
    @classmethod
    def _is_a_range(cls, scale: str) -> str:
        ends = SCALE.fullmatch(scale)
        if scale not in ("auto", "none") and not (ends and int(ends[1]) < int(ends[2])):
            raise ValueError("write auto, none, or the lowest and highest rating, as in 1-10")
        return scale

    @property
    def stated_scale(self) -> tuple[float, float] | None:
        ends = SCALE.fullmatch(self.scale)
        return (int(ends[1]), int(ends[2])) if ends else None


class Columns(Section):
    text_column: str | list[str] | None = None
    label_column: str | None = None
    domain_column: str | None = None
    labels: LabelRules = LabelRules()

    @property
    def hints(self) -> list[str]:
        """The names that a header is expected to have."""
        texts = [self.text_column] if isinstance(self.text_column, str) else self.text_column or []
        names = [*texts, *(part for text in texts for part in re.split("[,+]", text))]
        return [name for name in [*names, self.label_column, self.domain_column] if name]


class Vectors(Section):
    pivot: Name = "en"
    languages: dict[str, Name] = {}
    files: dict[Name, Location] = {}
    distil_from: EncoderName | None = SMALL_ENCODER
    width: PositiveInt = 256
    epochs: PositiveInt = 5
    max_words: PositiveInt = 50_000

    @property
    def known_languages(self) -> set[str]:
        return {self.pivot, *self.languages.values()}

    def language_of(self, domain: str) -> str:
        return self.languages.get(domain, self.pivot)

    def check_domains(self, domains: Iterable[str]) -> None:
        """A misspelt domain would otherwise be taken for the pivot language."""
        known = sorted(set(domains))
        if unknown := sorted(self.languages.keys() - known):
            raise SentishiftError(
                f"encoder.vectors.languages names '{unknown[0]}', which is no domain of this run. "
                f"Choose from {', '.join(known[:20])}."
            )

    @property
    def teacher(self) -> str | None:
        """Only for English alone, since vectors made in two ways project badly onto each other."""
        is_english = self.known_languages == {"en"}
        return self.distil_from if is_english and not self.files else None


class Projection(Section):
    shorthand = "start"
    start: Literal["identical", "numerals", "dictionary", "nothing"] = "identical"
    dictionaries: dict[Name, Location] = {}
    self_learning: bool = True


class Autoencoder(Section):
    steps: PositiveInt = 300
    batch_tokens: PositiveInt = 1024
    max_tokens: PositiveInt = 48
    learning_rate: PositiveFloat = 1e-5
    decoder_speed: PositiveFloat = 200
    halve_every: PositiveInt | None = None
    long_memory: bool = True


class EncoderChoice(Section):
    """What fixes the tokens and the shape of the latents."""

    name: EncoderName = SMALL_ENCODER
    revision: str | None = None
    prefix: str | None = None
    pooling: Literal["mean", "cls"] | None = None
    max_tokens: Annotated[int, Field(ge=16)] = 512
    max_features: PositiveInt = 5000
    weighting: Literal["tfidf", "none"] = "tfidf"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    vectors: Vectors = Vectors()
    projection: Projection = Projection()
    autoencoder: Autoencoder = Autoencoder()

    @model_validator(mode="after")
    def _no_file_is_ignored(self) -> Self:
        known, dictionaries = self.vectors.known_languages, self.projection.dictionaries
        if unknown := sorted({*self.vectors.files, *dictionaries} - known):
            raise ValueError(
                f"'{unknown[0]}' has a file, but is neither vectors.pivot nor the language of a "
                "domain. Add it to vectors.languages"
            )
        if dictionaries and self.projection.start != "dictionary":
            raise ValueError("dictionaries count only with projection.start: dictionary. Set that")
        return self

    @property
    def reads_words(self) -> bool:
        return self.name in WORD_ENCODERS


class Tuning(Section):
    rows: PositiveInt = 10_000
    tokens: PositiveInt | None = None
    least_rows: PositiveInt = 1
    """If `tokens` buys fewer than these, as it may of long reviews, nothing is tuned."""
    layers: PositiveInt | None = None
    epochs: PositiveInt | None = None
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    max_tokens: Annotated[int, Field(ge=16)] = 128


class EncoderConfig(EncoderChoice):
    shorthand = "name"
    tune: bool = True
    tuning: Tuning = Tuning()
    source_rows: PositiveInt | None = None
    reuse: Literal["champion"] | None = None

    @property
    def choice(self) -> EncoderChoice:
        return EncoderChoice(**self.model_dump(include=set(EncoderChoice.model_fields)))

    @property
    def wanted_tuning(self) -> Tuning | None:
        return self.tuning if self.tune and encoder_kind(self.name) == "transformer" else None


class CycleGan(Section):
    curriculum: Literal["model-free", "model-based", "cmss", "none"] = "model-free"
    generator: Literal["residual", "plain", "identity"] = "residual"
    hidden: list[PositiveInt] = [32]
    reach: PositiveFloat = 0.25
    by_class: bool = True
    warm_up: Share = 0.2
    raw_share: Share = 0.5
    speed: PositiveFloat = 0.06
    average_from: Share | None = 0.3
    gan_weight: NonNegativeFloat = 1.0
    cycle_weight: NonNegativeFloat = 1.0
    cycle_per_dimension: bool = True
    task_into_generator: NonNegativeFloat = 0.1


class Wdirl(Section):
    correct_prior: bool = True
    moments: Literal["mixture", "per-class"] = "mixture"
    shares: dict[str, PositiveFloat] | None = None
    learn_shares: bool = True


class Auto(Section):
    candidates: list[Annotated[str, AfterValidator(_known_method)]] = ["c-cyclegan", "wdirl-cmd"]
    steps: PositiveInt = 100

    @field_validator("candidates")
    @classmethod
    def _only_rivals(cls, names: list[str]) -> list[str]:
        return [name for name in names if name not in (AUTO, BASELINE)]


class MethodConfig(Section):
    shorthand = "name"
    name: Annotated[str, AfterValidator(_known_method)] = AUTO
    steps: PositiveInt = 500
    batch_size: Annotated[int, Field(ge=2)] = 128
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 1.0
    optimiser: Literal["adamw", "adam", "rmsprop"] = "adamw"
    halve_every: PositiveInt | None = None
    standardise: bool = True
    head_layers: Annotated[int, Field(ge=2)] = 2
    alignment_weight: NonNegativeFloat = 1.0
    student_loss: Share | None = None
    """The accuracy that a distilled student may cost, or None for no student."""
    auto: Auto = Auto()
    cyclegan: CycleGan = CycleGan()
    wdirl: Wdirl = Wdirl()

    @property
    def plugins(self) -> list[str]:
        """The code that it loads by name."""
        names = [BASELINE, *self.auto.candidates] if self.name == AUTO else [self.name]
        return [METHODS[name] for name in names]


class Encoding(Section):
    """Where the user names no encoder, the preset offers two, and the languages decide."""

    preset: Literal["fast", "default", "best"] = "default"
    encoder: EncoderConfig = EncoderConfig()
    multilingual_encoder: EncoderConfig | None = None

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Any) -> Any:
        preset = isinstance(values, Mapping) and PRESETS.get(str(values.get("preset", "default")))
        if not preset:
            return values
        values = dict(values)
        if "method" in cls.model_fields:
            values["method"] = _over(values.get("method", {}), preset["method"])
        given = values["encoder"] = _over(values.get("encoder", {}), preset["any"])
        if isinstance(given, dict) and "name" not in given:
            # A budget of rows that the user sets is not to be cut short by ours of tokens.
            if isinstance(given.get("tuning"), dict) and "rows" in given["tuning"]:
                given = merged({"tuning": {"tokens": None}}, given)
            values["encoder"] = merged(preset["english"], given)
            ones_own = dict.fromkeys(("revision", "prefix", "pooling"))
            shared = merged(preset["multilingual"], given | ones_own)
            values["multilingual_encoder"] = _over(values.get("multilingual_encoder", {}), shared)
        return values

    @model_validator(mode="after")
    def _multilingual_is_a_transformer(self) -> Self:
        if self.multilingual_encoder and any(
            encoder_kind(each.name) != "transformer" for each in self.encoders.values()
        ):
            raise ValueError("with multilingual_encoder, name a Hugging Face model for both")
        return self

    @property
    def encoders(self) -> dict[str, EncoderConfig]:
        other = self.multilingual_encoder
        return {USUAL: self.encoder} | ({MULTILINGUAL: other} if other else {})

    @property
    def choices(self) -> dict[str, EncoderChoice]:
        return {variant: each.choice for variant, each in self.encoders.items()}

    @property
    def tunings(self) -> dict[str, Tuning]:
        return {
            variant: each.tuning for variant, each in self.encoders.items() if each.wanted_tuning
        }


def _over(given: object, defaults: dict[str, Any]) -> object:
    """A section as the user gave it, over the preset's. A malformed one is refused later."""
    if isinstance(given, BaseModel):
        given = given.model_dump(exclude_unset=True)
    if isinstance(given, str | Path):
        given = {"name": given}
    return merged(defaults, dict(given)) if isinstance(given, Mapping) else given


class FitConfig(Encoding, Columns):
    """Everything that decides a model, apart from the data."""

    method: MethodConfig = Field(default=MethodConfig(), validate_default=True)
    seed: Seed = 0

    @field_validator("method")
    @classmethod
    def _shorter_after_tuning(cls, method: MethodConfig, info: ValidationInfo) -> MethodConfig:
        """Tuning has parted the classes already; a long schedule only fits the tuned rows."""
        encoder = info.data.get("encoder")
        if not encoder or not encoder.wanted_tuning:
            return method
        return method.model_copy(
            update=SCHEDULE_AFTER_TUNING
            | method.model_dump(include=set(SCHEDULE_AFTER_TUNING), exclude_unset=True)
        )

    @property
    def columns(self) -> Columns:
        named = {key: value for key in Columns.model_fields if (value := getattr(self, key))}
        usual = {"text_column": FEATURES_COLUMN} if self.encoder.name == "features" else {}
        return Columns(**usual | named)


class SourcedConfig(FitConfig):
    sources: Annotated[list[SourceFile], BeforeValidator(_listed), Field(min_length=1)]


class Promotion(Section):
    automatic: bool = True
    margin: Share = 0.01
    reference: Annotated[list[Location], BeforeValidator(_listed)] = []


class Cluster(Section):
    image: Text
    gpu_image: Text | None = None
    """Without one, every step runs on a CPU."""
    gpu_resource: Text = "nvidia.com/gpu"
    deadline_hours: PositiveFloat = 24
    """Runs never overlap, so one that hung for ever would end the schedule."""


class RunConfig(SourcedConfig):
    name: Name = "reviews"
    targets: Annotated[list[TargetFile], BeforeValidator(_listed), Field(min_length=1)]
    target_labels: Annotated[list[Location], BeforeValidator(_listed)] = []
    promotion: Promotion = Promotion()
    out: Annotated[Text, AfterValidator(_absolute)] | None = None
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
        return model if model.startswith("models:/") else _absolute(model, info)

    @model_validator(mode="after")
    def _suits_the_cluster(self) -> Self:
        if self.cluster:
            _reachable_from_pods([self.input, self.output])
        if self.cluster and not self.model.startswith("models:/"):
            raise ValueError("on a cluster, give the model as models:/NAME@champion")
        return self
