"""The closing table of a run: what was made, and what to type next."""

import shlex
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from sentishift.environment import tracking_uri, without_credentials


def plain_console(stderr: bool) -> Console:
    """Prints users' names and labels as they are, not as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_summary(targets: dict[str, dict[str, Any]]) -> None:
    table = Table("Target", "Predicted shares", "Accuracy", "Model", box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for name, target in targets.items():
        shares = "\n".join(f"{share:6.1%} {key}" for key, share in target["class_shares"].items())
        table.add_row(f"{name}\n{target['method']}", shares, _accuracy(target), _model(target))
    console = plain_console(stderr=True)
    console.print(table)
    notes = [note for name, target in targets.items() for note in _notes(name, target)]
    model = shlex.quote(next(iter(targets.values()))["model_uri"])
    store = without_credentials(tracking_uri())
    is_served = store.startswith("http")
    browse = (
        f"Browse {store}" if is_served else f"mlflow ui --backend-store-uri {shlex.quote(store)}"
    )
    next_steps = [f"  sentishift predict {model} FILE -o scored.csv", f"  {browse}"]
    console.print("\n".join([*notes, "", "Next:", *next_steps]), soft_wrap=True)


def _accuracy(target: dict[str, Any]) -> str:
    scores = {"all": target["scores"]["whole"], "test": target["scores"]["test"]}
    lines = [f"{each['accuracy']:.1%} {rows}" for rows, each in scores.items() if each["rows"]]
    return "\n".join(lines) or "no labels"


def _model(target: dict[str, Any]) -> str:
    age = "new" if target["is_new_version"] else "unchanged"
    return f"{target['model_uri']}\n{age}, {'' if target['is_champion'] else 'not '}champion"


def _notes(name: str, target: dict[str, Any]) -> Iterator[str]:
    data, scores = target["data"], target["scores"]["whole"]
    yield (
        f"{name}: {data['target_rows']:,} rows. Trained on {data['source_rows']:,} source rows; "
        f"dropped {data['source_rows_overlapping']:,} that also stand in the target."
    )
    if data["source_rows_skipped"] or data["target_rows_skipped"]:
        yield (
            f"{name}: skipped {data['source_rows_skipped']:,} source rows without text or label, "
            f"and {data['target_rows_skipped']:,} target rows without text."
        )
    if scores["unknown_labels"]:
        yield f"{name}: {unknown_labels_note(scores)}"
    if target["folder"]:
        yield f"{name}: model written to {target['folder']}"


def unknown_labels_note(scores: dict[str, Any]) -> str:
    labels = ", ".join(repr(label[:30]) for label in scores["unknown_labels"])
    return (
        f"{scores['rows_with_unknown_label']:,} rows are not scored, since the model has no "
        f"class for their labels ({labels})."
    )
