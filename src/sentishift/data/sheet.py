"""A user's table, and which of its columns hold the text, the label and the domain."""

import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sentishift.data import public
from sentishift.data.features import FEATURES_COLUMN
from sentishift.data.reading import read_file
from sentishift.data.text import plain_name
from sentishift.errors import SentishiftError

USUAL_NAMES = {
    "text": ("review", "reviewtext", "reviewbody", "sentence", "body", "content", "comment"),
    "label": ("sentiment", "class", "polarity", "rating", "stars"),
}


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    origin: str
    """What error messages call it."""
    frame: pd.DataFrame

    @classmethod
    def read(cls, location: str, name: str | None = None) -> Self:
        path = public.local_path(location)
        stem = public.domain_of(location) if public.is_public(location) else plain_name(path).stem
        return cls(name or safe_name(stem), location, read_file(path))

    def find(self, role: str, wanted: str | None) -> list[int]:
        """The positions of the columns that could play `role`."""
        names = [str(name) for name in self.frame.columns]
        if wanted in names:
            return [position for position, name in enumerate(names) if name == wanted]
        keys = [_key(name) for name in names]
        for accepted in [(_key(wanted),)] if wanted else [(role,), USUAL_NAMES.get(role, ())]:
            if found := [position for position, key in enumerate(keys) if key in accepted]:
                return found
        return []

    def column(self, role: str, wanted: str | None) -> list[str]:
        """The cells of the one column that plays `role`, with '' for missing ones."""
        if self.frame.columns.empty:
            raise SentishiftError(f"{self.origin}: is empty. Add a header and reviews.")
        found = self.find(role, wanted)
        if len(found) == 1:
            return as_texts(self.frame.iloc[:, found[0]])
        if role == "text" and FEATURES_COLUMN in self.frame.columns and not wanted:
            raise SentishiftError(
                f"{self.origin}: holds feature vectors, not text. Train with --encoder features, "
                "or name a column of text with --text-column."
            )
        candidates = self.frame.columns[found] if found else self.frame.columns
        listed = ", ".join(repr(str(name)[:40]) for name in candidates[:20])
        which = f"column '{wanted}'" if wanted else f"{role} column"
        flag = "--by" if role == "by" else f"--{role}-column ({role}_column)"
        raise SentishiftError(
            f"{self.origin}: {'more than one' if found else 'no'} {which} among {listed}. "
            f"Put the header first, or name the column with {flag}."
        )

    def split(self, domain_column: str | None) -> list["Sheet"]:
        """One sheet for each value of the domain column, if this sheet has that column."""
        if not domain_column or not self.find("domain", domain_column) or self.frame.empty:
            return [self]
        domains = pd.Series(self.column("domain", domain_column), index=self.frame.index)
        return [
            Sheet(safe_name(domain) if domain else self.name, f"{self.origin} [{domain}]", rows)
            for domain, rows in self.frame.groupby(domains.str.strip(), sort=False)
        ]


def as_texts(cells: pd.Series) -> list[str]:
    cells = cells.astype(object)  # Arrow's own types do not count NaN as missing.
    return ["" if gone else str(cell) for cell, gone in zip(cells, cells.isna(), strict=True)]


def safe_name(name: str) -> str:
    """A name that can stand in a path and a `models:/` URI."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-") or "unnamed"


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()
