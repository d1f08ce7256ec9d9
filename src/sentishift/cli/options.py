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
text_column_option = click.option(
    "--text-column",
    multiple=True,
    callback=lambda _, __, names: names[0] if len(names) == 1 else list(names) or None,
    help="Column of the reviews' text. Repeat to join several, such as title and body.",
)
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


def label_options(command: Command) -> Command:
    for option in (
        click.option("--label-map", multiple=True, metavar="LABEL=CLASS", callback=_pairs,
                     help="What a label means. Repeat for each; no class skips its rows."),
        click.option("--middle", metavar="auto|drop|negative|neutral|positive",
                     help="For 3 of 5 stars. auto: neutral if a source has that class, else drop."),
        click.option("--label-scale", metavar="LOW-HIGH",
                     help="Of ratings, such as 0-10. none: each number is a class."),
        click.option("--label-column", help="Column of the labels."),
    ):  # fmt: skip
        command = option(command)
    return command


def _pairs(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, str] | None:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as in 2=positive")
    return {pair.rpartition("=")[0]: pair.rpartition("=")[2] for pair in pairs} or None


def column_options(command: Command) -> Command:
    domain = click.option("--domain-column", help="Splits a file, by product or language, say.")
    return text_column_option(label_options(domain(command)))


def training_options(command: Command) -> Command:
    for option in (
        column_options,
        click.option("--seed", type=int, help="Seed of all randomness.  [default: 0]"),
        model_options,
        click.option("--method", help=f"{METHOD_HELP}  [default: {AUTO}]"),
    ):
        command = option(command)
    return command


LABEL_RULES = {"label_scale": "scale", "middle": "middle", "label_map": "map"}
ENCODER_HELP = "tfidf, features, word-vectors, bilstm, or a Hugging Face name or folder."
METHOD_HELP = f"One of {', '.join([AUTO, *METHODS])}."


def given(**settings: Any) -> dict[str, Any]:
    """Leaves out what the user did not set, so that defaults live in the config alone."""
    found = {key: value for key, value in settings.items() if value is not None}
    rules = {rule: found.pop(option) for option, rule in LABEL_RULES.items() if option in found}
    return found | ({"labels": rules} if rules else {})


def encoder_settings(encoder: str | None, no_tune: bool) -> dict[str, Any]:
    return given(name=encoder, tune=False if no_tune else None)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2))
