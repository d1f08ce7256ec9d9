"""`sentishift inspect`."""

from typing import Any

import click

from sentishift.cli import options

MOST_ITEMS = 30


@click.command()
@click.argument("file")
@options.column_options
@options.json_option
def inspect(file: str, as_json: bool, **settings: Any) -> None:
    """Show how FILE is understood: its form, columns, labels and skipped rows."""
    from sentishift.config.data import Columns
    from sentishift.data.inspection import inspected
    from sentishift.data.sheet import Sheet
    from sentishift.parsing import parse

    columns = parse(Columns, options.given(**settings), origin="sentishift inspect")
    found = inspected(Sheet.read(file, hints=columns.hints), columns)
    if as_json:
        options.print_json(found)
        return
    notes = found.pop("notes")
    found["skipped"] = {key.replace("_", " "): rows for key, rows in found["skipped"].items()}
    found["label_mapping"] = {
        repr(label): name or "skipped" for label, name in found["label_mapping"].items()
    }
    for name, value in found.items():
        click.echo(f"{name.replace('_', ' '):15}{_shown(value)}")
    for note in notes:
        click.echo(note)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {each}" for key, each in value.items()]
    if isinstance(value, list):
        value = ", ".join(value[:MOST_ITEMS] + ["…"] * (len(value) > MOST_ITEMS)) or None
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    # Users' cells must not reach the terminal as escape codes.
    return "".join(each if each.isprintable() else " " for each in str(value))
