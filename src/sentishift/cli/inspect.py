"""`sentishift inspect`."""

from typing import Any

import click

from sentishift.cli import options

MOST_LINES = 30


@click.command()
@click.argument("file")
@options.column_options
@options.json_option
def inspect(file: str, as_json: bool, **settings: Any) -> None:
    """Show how FILE is understood: its form, columns, labels and skipped rows."""
    from sentishift.config import Columns, parse
    from sentishift.data.inspection import inspected
    from sentishift.data.sheet import Sheet

    columns = parse(Columns, options.given(**settings), origin="sentishift inspect")
    found = inspected(Sheet.read(file, hints=columns.hints), columns)
    if as_json:
        options.print_json(found)
        return
    notes = found.pop("notes")
    found["label_mapping"] = {
        repr(label): name or "skipped" for label, name in found["label_mapping"].items()
    }
    for name, value in found.items():
        if isinstance(value, dict):
            value = [
                f"{key.replace('no_', 'no ') if name == 'skipped' else key}: {each}"
                for key, each in value.items()
            ]
        parts = (
            value
            if isinstance(value, list)
            else [{True: "yes", False: "no"}[value] if isinstance(value, bool) else value]
        )
        shown = [str(part) for part in parts[:MOST_LINES] if part is not None]
        line = ", ".join(shown) + (", …" if len(parts) > MOST_LINES else "")
        # Users' cells must not reach the terminal as escape codes.
        printable = "".join(each if each.isprintable() else " " for each in line)
        click.echo(f"{name.replace('_', ' '):15}{printable or 'none'}")
    for note in notes:
        click.echo(note)
