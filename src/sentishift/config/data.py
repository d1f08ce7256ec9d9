"""Which files are read, and what their columns and labels mean."""

import re
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    field_validator,
)

from sentishift.config.fields import Location, Name, Section

SCALE = re.compile(r"(-?\d{1,4})-(\d{1,4})")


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
