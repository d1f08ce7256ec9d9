"""`sentishift backtest`."""

from typing import Any

import click

from sentishift.cli import options
from sentishift.cli.pipeline import run_backtest


@click.command()
@options.sources_option
@options.training_options
@options.json_option
def backtest(
    encoder: str | None, no_tune: bool, no_cache: bool, as_json: bool, **settings: Any
) -> None:
    """Hold out each source in turn, and compare the estimates with its labels.

    It shows what accuracy, gain and errors to expect on your own data, and registers nothing.
    """
    from sentishift.config.fitting import SourcedConfig
    from sentishift.data.ingest import domain_names, read_sources
    from sentishift.parsing import parse
    from sentishift.summary import print_backtest

    values = options.given(encoder=options.encoder_settings(encoder, no_tune), **settings)
    config = parse(SourcedConfig, values, origin="sentishift backtest")
    domains = domain_names(read_sources(config.sources, config.columns), config.columns)
    result = run_backtest(config, domains, use_cache=not no_cache)
    print_backtest(result, stderr=as_json)
    if as_json:
        options.print_json(result)
