"""What MLflow runs to load a registered model ("models from code", so nothing is pickled)."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from mlflow.environment_variables import _MLFLOW_IS_IN_SERVING_ENVIRONMENT
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from sentishift.config import Columns
from sentishift.data import roles
from sentishift.data.sheet import Sheet
from sentishift.errors import SentishiftError
from sentishift.model import Model, as_frame


class SentishiftPyfunc(PythonModel):
    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        self._model = Model.read(Path(context.artifacts["model"]))
        self._model.encoder.encode_texts(["Ready."])  # Or each early request would build it.

    # MLflow would turn type hints into a signature, which refuses lists and empty input.
    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        if (spark := sys.modules.get("pyspark")) and spark.TaskContext.get():
            # MLflow would hand Spark the word "None".
            return self._model.predict_frame(model_input).fillna({"prediction": ""})
        if not _MLFLOW_IS_IN_SERVING_ENVIRONMENT.get():
            return self._model.predict_frame(model_input)
        self._check_request(model_input)
        scores = self._model.predict_frame(model_input)
        # JSON has no NaN.
        return (
            scores.astype(object).where(scores.notna(), None) if None in scores.values else scores
        )

    def _check_request(self, request: Any) -> None:
        """The server passes any JSON on, and answers an error raised here with 400."""
        if isinstance(request, np.ndarray) and request.ndim == 1 and request.dtype.kind == "U":
            return
        sheet = Sheet("request", "The request", as_frame(request))
        if sheet.frame.empty and not isinstance(request, Mapping):
            return
        places = self._model.text_places(sheet)
        named = Columns(text_column=self._model.checkpoint.settings["text_column"]).hints
        is_named = any(sheet.find("text", name) for name in [*named, *roles.TEXT_NAMES])
        cells = sheet.frame.iloc[:, places[0]].dropna()
        has_text = cells.empty or any(isinstance(cell, str) for cell in cells)
        if not has_text or (isinstance(request, Mapping) and not is_named):
            raise SentishiftError('The request holds no text. Send {"inputs": ["A review."]}.')


set_model(SentishiftPyfunc())
