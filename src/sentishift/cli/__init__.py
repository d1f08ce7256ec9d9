"""The `sentishift` command. Each subcommand imports its heavy libraries only when it runs."""

import atexit
import gc
import os
import sys

import click

from sentishift.cli.backtest import backtest
from sentishift.cli.benchmark import benchmark
from sentishift.cli.cluster import schedule, stack
from sentishift.cli.inspect import inspect
from sentishift.cli.models import models
from sentishift.cli.score import evaluate, predict
from sentishift.cli.train import train
from sentishift.cli.trust import shares, suggest_labels
from sentishift.environment import rare_collections


@click.group(
    commands=[
        *(train, inspect, predict, evaluate, shares, suggest_labels, backtest, benchmark),
        *(models, stack, schedule),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="sentishift")
def main() -> None:
    """Sentiment classifiers for a new domain, from labelled reviews of others."""
    click.get_current_context().with_resource(rare_collections())
    if not sys.stderr.isatty():
        os.environ.setdefault("ZENML_LOGGING_COLORS_DISABLED", "true")
    atexit.register(gc.freeze)  # Spares the last collection, which takes up to a second.
