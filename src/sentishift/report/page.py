"""Fills the templates. Everything that comes from users' files is escaped on the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from sentishift.curves import Curves
from sentishift.report import wording

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]
SENTIMENT_COLOURS = {"negative": "#d55e00", "neutral": "#8a8f98", "positive": "#0072b2"}


@dataclass(frozen=True, eq=False)
class Findings:
    target: str
    encoder: dict[str, Any]
    assessment: dict[str, Any]
    facts: dict[str, Any]
    metrics: dict[str, Any]
    curves: dict[str, Curves]
    latent_map: dict[str, Any]

    @property
    def classes(self) -> list[str]:
        return list(self.assessment["class_shares"])

    @property
    def colours(self) -> list[str]:
        if set(self.classes) <= SENTIMENT_COLOURS.keys():
            return [SENTIMENT_COLOURS[name] for name in self.classes]
        return [COLOURS[n % len(COLOURS)] for n in range(len(self.classes))]


def page(name: str, findings: Sequence[Findings]) -> str:
    ordered = sorted(findings, key=lambda each: each.target)
    return _templates().get_template("page.html").render(name=name, findings=ordered)


def model_card(name: str, settings: dict[str, Any]) -> str:
    """In Markdown, from a stored model's settings."""
    assessment = settings["classifier"]["assessment"]
    return _templates().get_template("card.md").render(name=name, a=assessment, model=settings)


def _encoder_name(settings: dict[str, Any]) -> str:
    # A folder's path says more of the machine than of the model.
    name = re.sub(r"^/.*/", "", settings.get("name", settings["kind"]))
    return f"{name}, up to layer {layers}" if (layers := settings.get("layers")) else name


def _fitted(points: list[list[float]], width: float, height: float) -> list[list[float]]:
    """Stretched over a picture, whose y runs downwards."""
    values = np.array(points, dtype=float)
    span = np.ptp(values, axis=0)
    unit = np.where(span > 0, (values - values.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    fitted: list[list[float]] = (unit * [width, -height] + [0, height]).round(1).tolist()
    return fitted


def _plain_markdown(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!#]", r"\\\g<0>", " ".join(str(text).split()))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "percent": "{:.1%}".format,
        "count": "{:,}".format,
        "fitted": _fitted,
        "plain": _plain_markdown,
        "encoder_name": _encoder_name,
    }
    environment.globals |= {"wording": wording, "zip": zip}
    return environment
