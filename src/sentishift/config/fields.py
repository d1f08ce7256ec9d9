"""What every section of the configuration is built from."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from sentishift.data.locations import is_url
from sentishift.data.public import is_public


def absolute(path: str, info: ValidationInfo) -> str:
    return str(((info.context or {}).get("folder", Path()) / Path(path).expanduser()).absolute())


def _data_location(path: str, info: ValidationInfo) -> str:
    return path if is_public(path) or is_url(path) else absolute(path, info)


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
Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
ONE_OR_MANY = BeforeValidator(_listed)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    shorthand: ClassVar[str | None] = None
    """The key that a bare string stands for, as in `method: wdirl-cmd`."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return {cls.shorthand: value} if cls.shorthand and isinstance(value, str | Path) else value
