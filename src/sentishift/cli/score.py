"""`sentishift predict` and `sentishift evaluate`."""

from pathlib import Path

import click

import sentishift
from sentishift.cli import options
from sentishift.errors import SentishiftError


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path),
              help="A .csv, .tsv, .jsonl or .parquet file.")  # fmt: skip
@options.text_column_option
def predict(model: str, file: str, output: Path, text_column: str | None) -> None:
    """Write FILE's rows, in order, with a prediction and each class's probability.

    MODEL is a folder, models:/NAME@champion or models:/NAME/VERSION.
    """
    from sentishift.data.sheet import Sheet
    from sentishift.data.writing import check_output, with_scores, write_file

    check_output(output, [Path(file)])
    sheet, loaded = Sheet.read(file), sentishift.load(model)
    scored = with_scores(sheet.frame, loaded.predict_frame(loaded.texts_of(sheet, text_column)))
    write_file(scored, output, [Path(file)])
    added = ", ".join(scored.columns[len(sheet.frame.columns) :])
    click.echo(f"Wrote {len(scored):,} rows to {output}, adding {added}.", err=True)


@click.command()
@click.argument("model")
@click.argument("file")
@options.text_column_option
@options.label_column_option
@options.json_option
def evaluate(
    model: str, file: str, text_column: str | None, label_column: str | None, as_json: bool
) -> None:
    """Measure MODEL's accuracy and macro F1 on FILE's rows that have text and a label."""
    from sentishift.data.labels import match_classes
    from sentishift.data.sheet import Sheet
    from sentishift.metrics import score
    from sentishift.summary import unknown_labels_note

    sheet, loaded = Sheet.read(file), sentishift.load(model)
    classes, texts = loaded.classes_.tolist(), loaded.texts_of(sheet, text_column)
    labels = match_classes(sheet.column("label", label_column), classes)
    labels = [label if text.strip() else None for text, label in zip(texts, labels, strict=True)]
    if not any(label in classes for label in labels):
        raise SentishiftError(
            f"{file}: no row has text and one of the model's classes ({', '.join(classes)}). "
            "Write the labels that way, or name their column with --label-column."
        )
    scores = score(labels, loaded.predict(texts).tolist(), classes)
    if scores["unknown_labels"]:
        click.echo(unknown_labels_note(scores), err=True)
    if as_json:
        options.print_json(scores)
    else:
        click.echo(
            "{rows:,} rows: accuracy {accuracy:.1%}, macro F1 {macro_f1:.1%}".format(**scores)
        )
