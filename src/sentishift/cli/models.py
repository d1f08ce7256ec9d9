"""`sentishift models`."""

import re

import click

from sentishift.cli import options
from sentishift.errors import SentishiftError

reason_option = click.option("--reason", help="Kept as a tag on the version.")


def _parts(model: str) -> tuple[str, str | None]:
    """The name, and the version or alias if one is given."""
    parts = re.fullmatch(r"(?:models:/)?([\w.-]+)(?:[/@]([\w-]+))?", model)
    if not parts:
        raise SentishiftError(f"{model}: write a name from `sentishift models list`.")
    return parts[1], parts[2]


@click.group()
def models() -> None:
    """Look registered models up, and move their champions."""


@models.command("list")
@click.option("--name", help="A model's name, or the --name that it was trained under.")
@click.option("--target", help="The domain that it is for.")
@click.option("--language", help="The target's main language, as in German or de.")
@options.json_option
def list_models(name: str | None, target: str | None, language: str | None, as_json: bool) -> None:
    """List the models, with their champions and challengers."""
    from sentishift.catalogue import find_models
    from sentishift.registry import connected
    from sentishift.summary import print_models

    with connected() as client:
        found = find_models(client, name, target, language)
    if as_json:
        options.print_json({"models": found})
    else:
        print_models(found)


@models.command()
@click.argument("model")
@options.json_option
def show(model: str, as_json: bool) -> None:
    """Show the versions of MODEL, each decision, and the lineage of one.

    That is the champion, unless MODEL is NAME/VERSION or NAME@ALIAS.
    """
    from sentishift.catalogue import history
    from sentishift.registry import CHAMPION, connected
    from sentishift.summary import print_versions

    name, wanted = _parts(model)
    with connected() as client:
        versions = history(client, name)
    asked = wanted or CHAMPION
    chosen = [each for each in versions if asked in (str(each["version"]), *each["aliases"])]
    if not chosen and (wanted or not versions):
        raise SentishiftError(f"{name} has no version '{asked}'. Leave it out to see them all.")
    shown = (chosen or versions)[0]
    if as_json:
        options.print_json({"name": name, **shown, "versions": versions})
    else:
        print_versions(versions, shown)


@models.command()
@click.argument("model")
@click.argument("version", required=False, type=click.IntRange(min=1))
@reason_option
def promote(model: str, version: int | None, reason: str | None) -> None:
    """Make VERSION of MODEL its champion. By default, that is the challenger."""
    from sentishift.promotion import aliases
    from sentishift.registry import connected, numbered

    name, named = _parts(model)
    with connected() as client:
        wanted = str(version) if version else named and numbered(client, name, named)
        champion = aliases.promote(client, name, wanted, reason)
    click.echo(f"The champion of {name} is version {champion}.")


@models.command()
@click.argument("model")
@reason_option
def rollback(model: str, reason: str | None) -> None:
    """Give MODEL back the champion that it had before."""
    from sentishift.promotion.aliases import roll_back
    from sentishift.registry import connected

    name, named = _parts(model)
    if named not in (None, "champion"):
        raise SentishiftError(f"To choose the version, run `sentishift models promote {model}`.")
    with connected() as client:
        champion = roll_back(client, name, reason)
    click.echo(f"The champion of {name} is version {champion} again.")
