"""`sentishift train`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sentishift.cli import options
from sentishift.cli.pipeline import run_training

if TYPE_CHECKING:
    import pandas as pd

    from sentishift.config.runs import RunConfig


@click.command()
@options.sources_option
@click.option("--target", "targets", multiple=True, required=True, metavar="FILE",
              help="Reviews of the new domain. Repeat for each target.")  # fmt: skip
@click.option("--name", help="Models are registered as NAME-<target>.  [default: reviews]")
@click.option("--target-labels", multiple=True, metavar="FILE",
              help="Labelled rows of the targets to learn from; see suggest-labels.")  # fmt: skip
@click.option("--reference", multiple=True, metavar="FILE",
              help="Labelled rows of the targets, only to judge a new version by.")  # fmt: skip
@options.training_options
@click.option("--out", metavar="DIR", help="Also write each model to DIR/<target>/.")
@options.json_option
def train(
    encoder: str | None,
    no_tune: bool,
    no_cache: bool,
    as_json: bool,
    reference: tuple[str, ...],
    **settings: Any,
) -> None:
    """Train and register a classifier for each target, and score the target's rows."""
    from sentishift.config.runs import RunConfig
    from sentishift.parsing import parse

    values = options.given(encoder=options.encoder_settings(encoder, no_tune), **settings)
    config = parse(
        RunConfig, values | {"promotion": {"reference": reference}}, origin="sentishift train"
    )
    targets, predictions = run_training(config, use_cache=not no_cache)
    for name, path in _write_scored_targets(predictions, config).items():
        targets[name]["scored"] = str(path)
        click.echo(f"Scored rows of {name}: {path}", err=True)
    if as_json:
        options.print_json({"targets": targets})


def _write_scored_targets(
    predictions: dict[str, pd.DataFrame], config: RunConfig
) -> dict[str, Path]:
    from sentishift.data.ingest import read_targets
    from sentishift.data.writing import with_scores, write_file

    paths = {}
    for name, target in read_targets(config.targets, config.columns).items():
        sheet = target.adaptation
        by_text = predictions[name].drop_duplicates("text").set_index("text")
        scores = by_text.reindex(sheet.column("text", config.columns.text_column))
        paths[name] = Path(config.out or Path.cwd()) / f"{config.name}-{name}-scored.csv"
        write_file([with_scores(sheet.frame, scores)], paths[name], config.locations)
    return paths
