"""Options that several subcommands share."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import click

from sentishift.methods import AUTO, METHODS
from sentishift.presets import PRESETS

Command = TypeVar("Command", bound=Callable[..., Any])

sources_option = click.option("--source", "sources", multiple=True, required=True, metavar="FILE",
                              help="Labelled reviews. Repeat for each source.")  # fmt: skip
text_column_option = click.option("--text-column", help="Column of the reviews' text.")
label_column_option = click.option("--label-column", help="Column of the labels.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def model_options(command: Command) -> Command:
    for option in (
        click.option("--no-cache", is_flag=True, help="Run every step anew."),
        click.option("--no-tune", is_flag=True, help="Keep a pretrained encoder frozen."),
        click.option("--encoder", help=ENCODER_HELP),
        click.option("--preset", type=click.Choice(list(PRESETS)), help="Time against accuracy."),
    ):
        command = option(command)
    return command


def training_options(command: Command) -> Command:
    for option in (
        click.option("--domain-column", help="Column that splits a file into several domains."),
        label_column_option,
        text_column_option,
        click.option("--seed", type=int, help="Seed of all randomness.  [default: 0]"),
        model_options,
        click.option("--method", help=f"{METHOD_HELP}  [default: {AUTO}]"),
    ):
        command = option(command)
    return command


ENCODER_HELP = "tfidf, features, word-vectors, bilstm, or a Hugging Face name or folder."
METHOD_HELP = f"One of {', '.join([AUTO, *METHODS])}."


def given(**settings: Any) -> dict[str, Any]:
    """Leaves out what the user did not set, so that defaults live in the config alone."""
    return {key: value for key, value in settings.items() if value is not None}


def encoder_settings(encoder: str | None, no_tune: bool) -> dict[str, Any]:
    return given(name=encoder, tune=False if no_tune else None)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2))
