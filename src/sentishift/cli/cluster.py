"""`sentishift stack` and `sentishift schedule`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from sentishift.cli import options
from sentishift.cli.pipeline import pipelines, stdout_to_stderr
from sentishift.environment import without_credentials
from sentishift.errors import SentishiftError, one_line


@contextmanager
def _on_the_cluster(module: str) -> Iterator[Any]:
    if not find_spec("kubernetes"):
        raise SentishiftError("This needs Kubernetes' client. Run `pip install '.[cluster]'`.")
    try:
        with stdout_to_stderr():
            yield pipelines(module)
    except SentishiftError:
        raise
    except Exception as error:  # ZenML's and Kubernetes' errors share no base.
        raise SentishiftError(
            f"{without_credentials(one_line(error))}. Check `zenml status` and kubectl's context."
        ) from error


@click.command()
@click.option("--artifacts", required=True, metavar="s3://BUCKET/FOLDER", help="For the cache.")
@click.option("--mlflow", required=True, metavar="URL", help="The server, as pods reach it.")
@click.option("--context", help="kubectl's context of the cluster.")
@click.option("--kubeflow", metavar="URL", help="Use Kubeflow Pipelines there, not plain Jobs.")
@click.option("--namespace", default="zenml", show_default=True, help="It must exist.")
@click.option("--s3-endpoint", metavar="URL", help="Of an object store other than AWS.")
@click.option("--secret", "secrets", multiple=True, metavar="VARIABLE",
              help="A variable of this shell that the steps need. Repeat for each.")  # fmt: skip
@click.option("--name", default="sentishift", show_default=True)
def stack(**wishes: Any) -> None:
    """Register or update a cluster's ZenML stack, and make it the active one."""
    if bool(wishes["context"]) == bool(wishes["kubeflow"]):
        raise click.UsageError("Give either --context or --kubeflow.")
    with _on_the_cluster("stack") as module:
        module.register_stack(module.StackWishes(**wishes))
    click.echo(f"The stack '{wishes['name']}' is active. `zenml stack set default` leaves it.")


@click.command()
@click.option("--cron", metavar="'0 3 * * 1'", help="Create the schedule, or replace it.")
@click.option("--list", "to_list", is_flag=True, help="List the schedules.")
@click.option("--remove", metavar="NAME", help="Remove the schedule of that name.")
@click.option("-c", "--config", type=click.Path(dir_okay=False, path_type=Path),
              default="sentishift.yaml", show_default=True, help="For --cron.")  # fmt: skip
@options.json_option
def schedule(
    cron: str | None, to_list: bool, remove: str | None, config: Path, as_json: bool
) -> None:
    """Retrain on the cluster at set times. Each `name` in a config has one schedule."""
    from sentishift.summary import print_schedules

    if sum(map(bool, (cron, to_list, remove))) != 1:
        raise click.UsageError("Give one of --cron, --list and --remove.")
    with _on_the_cluster("scheduling") as module:
        if cron:
            module.put(config, cron)
        if remove:
            module.remove(remove)
        found = module.listed()
    if as_json:
        options.print_json({"schedules": found})
    else:
        print_schedules(found)
