"""A ZenML pipeline that takes sentishift's YAML and ends as a command should."""

from functools import partial
from pathlib import Path
from typing import Any

from zenml.config.pipeline_run_configuration import PipelineRunConfiguration
from zenml.enums import ExecutionStatus
from zenml.logger import get_logger
from zenml.models import PipelineRunResponse
from zenml.pipelines.pipeline_definition import Pipeline

from pipelines.faults import surviving
from sentishift.config import RunConfig
from sentishift.errors import SentishiftError
from sentishift.parsing import parse, read_yaml
from sentishift.summary import print_summary

LOCAL_CONFIG = Path("sentishift.yaml")
EXAMPLE_CONFIG = Path(__file__).parents[1] / "configs" / "example.yaml"
# ZenML ignores keys that it does not know, so ours can stand beside its own in one file.
ZENML_KEYS = PipelineRunConfiguration.model_fields.keys() - {"parameters"}

logger = get_logger(__name__)


class ConfiguredPipeline(Pipeline):
    def prepare(self, config: RunConfig | None = None) -> None:
        if config is None:
            config = read_config(Path(self._run_args.get("config_path") or _default_config_path()))
        super().prepare(config=config)

    def __call__(self, config: RunConfig | None = None) -> PipelineRunResponse | None:
        if config is None and "config_path" not in self._run_args:
            return self.with_options(config_path=str(_default_config_path()))()
        run = surviving(
            partial(Pipeline.__call__, self, config),
            lambda: Pipeline.__call__(self.with_options(enable_cache=False), config),
        )
        if run and run.status == ExecutionStatus.COMPLETED:
            print_summary(run.steps["publish"].output.load())
        return run

    def _parse_config_file(self, config_path: str | None, matcher: list[str]) -> dict[str, Any]:
        if config_path:
            # ZenML reads the file first, and would answer a mistake in it with a traceback.
            read_config(Path(config_path))
        return super()._parse_config_file(config_path, matcher)


def read_config(path: Path) -> RunConfig:
    values = read_yaml(path)
    for key in ZENML_KEYS & values.keys():
        try:
            PipelineRunConfiguration.model_validate({key: values.pop(key)})
        except (ValueError, TypeError, AttributeError) as error:
            raise SentishiftError(
                f"{path}: the key '{key}' is ZenML's, which does not take this value. For "
                "sentishift's keys, such as encoder and method.steps, see docs/configuration.md."
            ) from error
    return parse(RunConfig, values, origin=str(path), folder=path.resolve().parent)


def _default_config_path() -> Path:
    if LOCAL_CONFIG.is_file():
        return LOCAL_CONFIG
    logger.info("No -c and no ./%s: running the bundled example as 'demo'.", LOCAL_CONFIG)
    return EXAMPLE_CONFIG
