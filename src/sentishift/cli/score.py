"""`sentishift predict` and `sentishift evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from sentishift.cli import options
from sentishift.errors import SentishiftError


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path),
              help="A .csv, .tsv, .xlsx, .json, .jsonl or .parquet file.")  # fmt: skip
@options.text_column_option
def predict(model: str, file: str, output: Path, **settings: Any) -> None:
    """Write FILE's rows, in order, with a prediction and each class's probability.

    MODEL is a folder, models:/NAME@champion or models:/NAME/VERSION.
    """
    from sentishift.cli.inputs import open_model
    from sentishift.data.streaming import Stream
    from sentishift.data.writing import check_output, with_scores, write_file
    from sentishift.model import ROWS_AT_ONCE
    from sentishift.progress import progress

    check_output(output, [file])
    loaded, columns = open_model(model, options.given(**settings))
    stream = Stream.of(file, columns.hints)
    places = loaded.text_places(stream.sample, settings["text_column"])
    added, empty = "", 0

    def scored() -> Iterator[Any]:
        nonlocal added, empty
        parts, count = stream.sheets(ROWS_AT_ONCE), -(-stream.rows // ROWS_AT_ONCE)
        for sheet in progress(parts, "All rows", count):
            scores = loaded.predict_frame(sheet.texts_at(places))
            rows = with_scores(sheet.frame, scores)
            added = ", ".join(rows.columns[len(sheet.names) :])
            empty += scores["prediction"].isna().sum()
            yield rows

    write_file(scored(), output, [file])
    if empty:
        added += f"; {empty:,} have no text, and so no prediction"
    click.echo(f"Wrote {stream.rows:,} rows to {output}, adding {added}.", err=True)


@click.command()
@click.argument("model")
@click.argument("file")
@options.text_column_option
@options.label_options
@options.json_option
def evaluate(model: str, file: str, as_json: bool, **settings: Any) -> None:
    """Measure MODEL's accuracy and macro F1 on FILE's rows that have text and a label."""
    from sentishift.cli.inputs import open_inputs
    from sentishift.data.labels import match_classes
    from sentishift.metrics import score
    from sentishift.summary import unknown_labels_note

    inputs = open_inputs(model, file, options.given(**settings))
    classes, texts, columns = inputs.model.classes_.tolist(), inputs.texts, inputs.columns
    cells = inputs.sheet.column("label", columns.label_column)
    is_rated = inputs.sheet.has_ratings(columns.label_column)
    labels = match_classes(cells, classes, columns.labels, is_rated)
    labels = [label if text.strip() else None for text, label in zip(texts, labels, strict=True)]
    if not any(label in classes for label in labels):
        raise SentishiftError(
            f"{file}: no row has text and one of the model's classes ({', '.join(classes)}). "
            "Name their column with --label-column, or their meaning with --label-map."
        )
    scores = score(labels, inputs.model.predict(texts).tolist(), classes)
    if skipped := labels.count(None):
        click.echo(f"{skipped:,} rows have no text or no label.", err=True)
    if scores["unknown_labels"]:
        click.echo(unknown_labels_note(scores), err=True)
    if as_json:
        options.print_json(scores)
    else:
        click.echo(
            "{rows:,} rows: accuracy {accuracy:.1%}, macro F1 {macro_f1:.1%}".format(**scores)
        )
