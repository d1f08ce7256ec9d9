"""A model's settings, with the preset's filled in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sentishift.config.data import Columns, SourceFile
from sentishift.config.encoders import EncoderChoice, EncoderConfig, Tuning
from sentishift.config.fields import ONE_OR_MANY, Section, Seed
from sentishift.config.methods import MethodConfig
from sentishift.data.features import FEATURES_COLUMN
from sentishift.data.records import MULTILINGUAL, USUAL
from sentishift.encoders import encoder_kind
from sentishift.presets import PRESETS, merged

SCHEDULE_AFTER_TUNING = {"steps": 300, "learning_rate": 1e-3}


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
        elif other := values.get("multilingual_encoder"):
            values["multilingual_encoder"] = _over(other, preset["any"])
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
    sources: Annotated[list[SourceFile], ONE_OR_MANY, Field(min_length=1)]
