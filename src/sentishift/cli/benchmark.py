"""`sentishift benchmark`."""

from statistics import fmean
from typing import Any

import click

from sentishift.cli import options
from sentishift.cli.pipeline import FinishedRun

# Table 2 of Zhao et al. (2021): C-CycleGAN on BERT, with the movie sets' overlap left in.
PAPER = {"camera": 0.769, "laptop": 0.784, "restaurant": 0.797, "movie1": 0.831, "movie2": 0.883}


@click.command()
@click.argument("suite", type=click.Choice(["reviews5"]))
@click.option("--target", "targets", multiple=True, default=list(PAPER),
              type=click.Choice(list(PAPER), case_sensitive=False),
              help="Repeat for several.  [default: all]")  # fmt: skip
@click.option("--method", help=options.METHOD_HELP)
@options.model_options
@options.json_option
def benchmark(
    suite: str,
    targets: tuple[str, ...],
    encoder: str | None,
    no_tune: bool,
    no_cache: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run the pipeline with each domain as the target and the others as its sources.

    Finished steps are cached, so an interrupted benchmark resumes.
    """
    from sentishift.config import RunConfig, parse

    shared = options.given(
        name=suite, encoder=options.encoder_settings(encoder, no_tune), **settings
    )
    results = {}
    for target in targets:
        config = parse(RunConfig, shared | _files(target), origin="sentishift benchmark")
        summary = FinishedRun(config, use_cache=not no_cache).targets[target]
        results[target] = {
            "accuracy": summary["scores"]["test"]["accuracy"],
            "rows": summary["scores"]["test"]["rows"],
            "whole_domain_accuracy": summary["scores"]["whole"]["accuracy"],
            "whole_domain_rows": summary["scores"]["whole"]["rows"],
            "source_rows_overlapping": summary["data"]["source_rows_overlapping"],
            "model_uri": summary["model_uri"],
        }
    if as_json:
        mean = fmean(result["accuracy"] for result in results.values())
        options.print_json(
            {"method": config.method.name, "mean_accuracy": mean, "targets": results}
        )
    else:
        _print_table(config.method.name, results)


def _files(target: str) -> dict[str, Any]:
    return {
        "sources": [f"reviews5:{domain}/train" for domain in PAPER if domain != target],
        "targets": {"path": f"reviews5:{target}/train", "test_path": f"reviews5:{target}/test"},
    }


def _print_table(method: str, results: dict[str, dict[str, Any]]) -> None:
    from rich import box
    from rich.table import Table

    from sentishift.summary import plain_console

    rows = {
        "Test file": [result["accuracy"] for result in results.values()],
        "Whole domain": [result["whole_domain_accuracy"] for result in results.values()],
        "Paper's best": [PAPER[target] for target in results],
    }
    table = Table(
        method,
        *results,
        "mean",
        box=box.SIMPLE_HEAD,
        caption="Accuracy in %. The paper's is on the test file, with the overlap left in.",
    )
    for name, values in rows.items():
        table.add_row(name, *(f"{100 * value:.1f}" for value in [*values, fmean(values)]))
    plain_console(stderr=False).print(table)
