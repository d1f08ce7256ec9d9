"""The settings of the encoders."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from sentishift.config.fields import Location, Name, Section, Text, absolute
from sentishift.encoders import WORD_ENCODERS, encoder_kind
from sentishift.errors import SentishiftError
from sentishift.presets import SMALL_ENCODER


def _absolute_if_folder(name: str, info: ValidationInfo) -> str:
    folder = absolute(name, info)
    return folder if (Path(folder) / "config.json").is_file() else name


EncoderName = Annotated[Text, AfterValidator(_absolute_if_folder)]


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
    layers: PositiveInt | None = None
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
