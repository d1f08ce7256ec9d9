"""Options that several subcommands share."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import click

from sentishift.methods import METHODS

Command = TypeVar("Command", bound=Callable[..., Any])

text_column_option = click.option("--text-column", help="Column of the reviews' text.")
label_column_option = click.option("--label-column", help="Column of the labels.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def model_options(command: Command) -> Command:
    for option in (
        click.option("--no-cache", is_flag=True, help="Run every step anew."),
        click.option("--no-tune", is_flag=True, help="Keep a pretrained encoder frozen."),
        click.option("--encoder", help=ENCODER_HELP),
    ):
        command = option(command)
    return command


ENCODER_HELP = "tfidf, features, word-vectors, bilstm, or a Hugging Face name or folder."
METHOD_HELP = f"One of {', '.join(METHODS)}."


def given(**settings: Any) -> dict[str, Any]:
    """Leaves out what the user did not set, so that defaults live in the config alone."""
    return {key: value for key, value in settings.items() if value is not None}


def encoder_settings(encoder: str | None, no_tune: bool) -> dict[str, Any]:
    return given(name=encoder, tune=False if no_tune else None)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2))
