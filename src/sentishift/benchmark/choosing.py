"""Narrows a suite to what the command line asks for."""

from collections.abc import Sequence
from typing import Any

from sentishift.benchmark.suite import Setup, Suite, Table
from sentishift.errors import SentishiftError
from sentishift.methods import BASELINE
from sentishift.parsing import parse

ALL_TABLES = "all"


def choose_tables(suite: Suite, names: Sequence[str]) -> list[Table]:
    tables = {table.name: table for table in suite.tables}
    if ALL_TABLES in names:
        return suite.tables
    if unknown := [name for name in names if name not in tables]:
        raise SentishiftError(
            f"--table: this suite has no '{unknown[0]}'. Choose from {', '.join(tables)}, or all."
        )
    return [tables[name] for name in names] or suite.tables[:1]


def narrowed(
    table: Table,
    targets: Sequence[str],
    method: str | None,
    encoder: dict[str, Any],
    seeds: Sequence[int],
    preset: str | None = None,
) -> Table:
    values = table.model_dump(exclude_unset=True)
    if targets:
        values["targets"] = list(
            dict.fromkeys(each for word in targets for each in _named(table, word))
        )
    if seeds:
        values["seeds"] = list(dict.fromkeys(seeds))
    if (method or encoder) and table.data == "word-vectors":
        raise SentishiftError("This suite trains no classifier. Leave out --method and --encoder.")
    if method:
        values |= _one_method(table, method)
    if preset or (encoder and table.multilingual_encoder):
        # What the table's own preset filled in gives way.
        values.pop("multilingual_encoder", None)
        values |= {"preset": preset or table.preset, "encoder": {}}
        if table.encoder.name == "features":
            values["encoder"] = {"name": "features"}
    if encoder:
        own = values.get("encoder", {})
        # Another encoder keeps only what describes the data.
        kept = own.keys() & {"vectors", "max_tokens"} if "name" in encoder else own.keys()
        values["encoder"] = {key: own[key] for key in kept} | encoder
    changed = parse(Table, values, origin="sentishift benchmark")
    if encoder or preset:
        state = "tuned" if changed.encoder.wanted_tuning else "not tuned"
        encoders = " or ".join(each.name for each in changed.encoders.values())
        overlap = "dropped" if table.drop_overlap else "kept"
        title = f"{table.data}, with {encoders} ({state}) and overlap {overlap}"
        return changed.model_copy(update={"title": f"{title}; the paper's encoder is its own"})
    return changed


def _named(table: Table, word: str) -> list[str]:
    """`de-books` names one target; `de`, `books` and `books-dvd` may name several."""
    wanted = word.lower().replace("/", "-")
    if found := [each for each in table.targets if f"-{wanted}-" in f"-{each}-"]:
        return found
    raise SentishiftError(
        f"--target: {table.name} has no '{word}'. Choose from {', '.join(table.targets)}."
    )


def _one_method(table: Table, method: str) -> dict[str, Any]:
    """The method beside source-only, both with their defaults, under the table's names for them."""
    rows: list[dict[str, Any]] = []
    for name in dict.fromkeys([BASELINE, method]):
        plain = parse(Setup, {"method": name}, origin="sentishift benchmark").model_dump()
        own = [
            row.model_dump(exclude_unset=True)
            for row in table.rows
            if row.model_dump(include=set(plain)) == plain
        ]
        rows.append(own[0] if own else {"name": name, "method": name})
    for row in rows:
        row["gain_over"] = None if row is rows[0] else rows[0]["name"]
    return {"rows": rows, "headline": rows[-1]["name"], "figures": []}
