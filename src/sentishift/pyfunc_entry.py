"""What MLflow runs to load a registered model ("models from code", so nothing is pickled)."""

from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from sentishift.model import Model


class SentishiftPyfunc(PythonModel):
    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        # An installed sentishift shadows the stored copy. If it is too old, reading says so first.
        model = Model.read(Path(context.artifacts["model"]))
        from sentishift.serving import Service

        self._service = Service(model)

    # MLflow would turn type hints into a signature, which refuses lists and empty input.
    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        return self._service.answer(model_input)


set_model(SentishiftPyfunc())
