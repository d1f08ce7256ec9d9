"""`sentishift benchmark`."""

from pathlib import Path

import click

from sentishift.benchmark import SUITES
from sentishift.cli import options
from sentishift.cli.pipeline import run_table, suite_file


@click.command()
@click.argument("suite", type=click.Choice(SUITES))
@click.option("--table", "names", multiple=True,
              help="Repeat for several, or write all.  [default: the suite's first]")  # fmt: skip
@click.option("--target", "targets", multiple=True, help="Repeat for several.  [default: all]")
@click.option("--method", help=f"Run only this, beside source-only. {options.METHOD_HELP}")
@options.model_options
@click.option("--seed", "seeds", multiple=True, type=int,
              help="Repeat for several.  [default: the table's]")  # fmt: skip
@click.option("--config", type=click.Path(dir_okay=False, path_type=Path),
              help="An edited copy of the suite's file in configs/benchmarks.")  # fmt: skip
@click.option("--out", type=click.Path(file_okay=False, path_type=Path),
              help="Also write each table and its figures to this folder.")  # fmt: skip
@options.json_option
def benchmark(
    suite: str,
    names: tuple[str, ...],
    targets: tuple[str, ...],
    method: str | None,
    preset: str | None,
    encoder: str | None,
    no_tune: bool,
    no_cache: bool,
    seeds: tuple[int, ...],
    config: Path | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Measure the default on a public set, or reproduce a table of the papers beside theirs.

    Finished steps are cached, so an interrupted benchmark resumes. MLflow gets every row and
    figure, in the experiment `benchmarks`.
    """
    from sentishift.benchmark.choosing import choose_tables, narrowed
    from sentishift.benchmark.display import markdown
    from sentishift.benchmark.suite import Suite
    from sentishift.parsing import parse, read_yaml
    from sentishift.storage import replacing

    path = config or suite_file(suite)
    whole = parse(Suite, read_yaml(path), origin=str(path), folder=path.parent)
    changes = options.encoder_settings(encoder, no_tune)
    tables = [
        narrowed(each, targets, method, changes, seeds, preset)
        for each in choose_tables(whole, names)
    ]
    results = {}
    for table in tables:
        results[table.name], figures = run_table(table, use_cache=not no_cache)
        text = markdown(table, results[table.name])
        click.echo(text, err=as_json)
        if out:
            for name, content in {"results.md": text.encode(), **figures}.items():
                with replacing(out / f"{suite}-{table.name}-{name}") as scratch:
                    scratch.write_bytes(content)
    if as_json:
        first = tables[0]
        headline = next(row for row in results[first.name] if row["name"] == first.headline)
        options.print_json(headline | {"tables": results})
