"""`sentishift shares` and `sentishift suggest-labels`."""

from pathlib import Path
from typing import Any

import click

from sentishift.cli import options
from sentishift.errors import SentishiftError


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--by", metavar="COLUMN", help="Also estimate each of this column's values apart.")
@options.text_column_option
@options.json_option
def shares(model: str, file: str, by: str | None, as_json: bool, **settings: Any) -> None:
    """Estimate FILE's class shares afresh, with 90% intervals."""
    from sentishift.cli.inputs import open_inputs
    from sentishift.summary import print_shares

    inputs = open_inputs(model, file, options.given(**settings))
    groups, texts = inputs.sheet.column("by", by) if by else None, inputs.texts
    if not any(map(str.strip, texts)):
        raise SentishiftError(f"{file}: no row has text. Name its column with --text-column.")
    result = inputs.model.shares(texts, groups)
    if as_json:
        options.print_json(result)
    else:
        print_shares(result, by)


@click.command("suggest-labels")
@click.argument("model")
@click.argument("file")
@click.option("-n", "count", type=click.IntRange(min=1), default=100, show_default=True,
              help="How many rows.")  # fmt: skip
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path),
              help="[default: <FILE's name>-to-label.csv]")  # fmt: skip
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Another draws other rows.")
@options.text_column_option
def suggest_labels(
    model: str, file: str, count: int, output: Path | None, seed: int, **settings: Any
) -> None:
    """Write the rows of FILE that are most worth labelling, with an empty column for the label.

    Fill it in, and hand the file to `sentishift train --target-labels`.
    """
    from sentishift.cli.inputs import open_inputs
    from sentishift.data.writing import check_output, write_file
    from sentishift.trust.later_files import worth_labelling

    inputs = open_inputs(model, file, options.given(**settings))
    loaded, sheet, texts = inputs.model, inputs.sheet, inputs.texts
    output = output or Path(f"{sheet.name}-to-label.csv")
    check_output(output, [file])
    if output.exists():
        raise SentishiftError(f"{output}: exists, and may hold your labels. Give another with -o.")
    rows = sheet.frame.iloc[worth_labelling(loaded.predict_proba(texts), texts, count, seed)]
    # The prediction is left out, since people who see one tend to agree with it.
    write_file([rows if sheet.find("label", "label") else rows.assign(label="")], output, [file])
    click.echo(
        f"Wrote {len(rows):,} rows to {output}. Fill the column 'label' with one of "
        f"{', '.join(loaded.classes_)}, then train again with --target-labels {output}",
        err=True,
    )
