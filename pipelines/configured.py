"""ZenML pipelines that take sentishift's YAML and end as a command should."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from zenml.config.pipeline_run_configuration import PipelineRunConfiguration
from zenml.enums import ExecutionStatus
from zenml.logger import get_logger
from zenml.models import PipelineRunResponse
from zenml.pipelines.pipeline_definition import Pipeline

from pipelines.faults import surviving
from pipelines.placement import Placement
from sentishift.config.runs import RunConfig, ScoringConfig
from sentishift.errors import SentishiftError
from sentishift.parsing import Settings, parse, read_yaml
from sentishift.summary import print_scoring, print_summary

EXAMPLE_CONFIG = Path(__file__).parents[1] / "configs" / "example.yaml"
# ZenML ignores keys that it does not know, so ours can stand beside its own in one file.
ZENML_KEYS = PipelineRunConfiguration.model_fields.keys() - {"parameters"}

logger = get_logger(__name__)


class ConfiguredPipeline(Pipeline):
    kind: ClassVar[type[RunConfig | ScoringConfig]]
    last_step: ClassVar[str]

    def default_config_path(self) -> Path:
        raise NotImplementedError

    def close(self, result: dict[str, Any]) -> None:
        raise NotImplementedError

    def prepare(self, config: RunConfig | ScoringConfig | None = None) -> None:
        if config is None:
            path = self._run_args.get("config_path") or self.default_config_path()
            config = read_config(self.kind, Path(path))
        if options := Placement.of(config.cluster).pipeline:
            self.configure(**options)
        super().prepare(config=config)

    def __call__(
        self, config: RunConfig | ScoringConfig | None = None
    ) -> PipelineRunResponse | None:
        if config is None and "config_path" not in self._run_args:
            return self.with_options(config_path=str(self.default_config_path()))()
        run = surviving(
            partial(Pipeline.__call__, self.copy(), config),
            lambda: Pipeline.__call__(self.with_options(enable_cache=False), config),
        )
        if run and run.status == ExecutionStatus.COMPLETED:
            self.close(run.steps[self.last_step].output.load())
        return run

    def _parse_config_file(self, config_path: str | None, matcher: list[str]) -> dict[str, Any]:
        if config_path:
            # ZenML reads the file first, and would answer a mistake in it with a traceback.
            read_config(self.kind, Path(config_path))
        return super()._parse_config_file(config_path, matcher)


class TrainingPipeline(ConfiguredPipeline):
    kind, last_step = RunConfig, "publish"

    def default_config_path(self) -> Path:
        if (local := Path("sentishift.yaml")).is_file():
            return local
        logger.info("No -c and no ./%s: running the bundled example as 'demo'.", local)
        return EXAMPLE_CONFIG

    def close(self, result: dict[str, Any]) -> None:
        print_summary(result)


class ScoringPipeline(ConfiguredPipeline):
    kind, last_step = ScoringConfig, "report_drift"

    def default_config_path(self) -> Path:
        if (local := Path("scoring.yaml")).is_file():
            return local
        raise SentishiftError(f"Give -c FILE, or write ./{local}, with model, input and output.")

    def close(self, result: dict[str, Any]) -> None:
        print_scoring(result)

    def _parse_config_file(self, config_path: str | None, matcher: list[str]) -> dict[str, Any]:
        return super()._parse_config_file(config_path, [key for key in matcher if key != "model"])


def read_config(kind: type[Settings], path: Path) -> Settings:
    values = read_yaml(path)
    for key in (ZENML_KEYS - kind.model_fields.keys()) & values.keys():
        try:
            PipelineRunConfiguration.model_validate({key: values.pop(key)})
        except (ValueError, TypeError, AttributeError) as error:
            raise SentishiftError(
                f"{path}: the key '{key}' is ZenML's, which does not take this value. For "
                "sentishift's keys, such as encoder and method.steps, see docs/configuration.md."
            ) from error
    return parse(kind, values, origin=str(path), folder=path.resolve().parent)
