"""A model's answers in the forms that MLflow's hosts need.

Stored pyfuncs call `Service` and its `answer`, in whichever release is installed: keep both.
"""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from mlflow.environment_variables import _MLFLOW_IS_IN_SERVING_ENVIRONMENT

from sentishift.config.data import Columns
from sentishift.data import roles
from sentishift.data.sheet import Sheet
from sentishift.encoders import SPARSE_ENCODERS
from sentishift.errors import SentishiftError
from sentishift.model import Model, as_frame


class Service:
    def __init__(self, model: Model) -> None:
        self._model = model
        if model.encoder.checkpoint.settings["kind"] not in SPARSE_ENCODERS:
            model.encoder.encode_texts(["Ready."])  # Or each early request would build it.

    def answer(self, request: Any) -> pd.DataFrame:
        if (spark := sys.modules.get("pyspark")) and spark.TaskContext.get():
            # MLflow would hand Spark the word "None".
            return self._model.predict_frame(request).fillna({"prediction": ""})
        if not _MLFLOW_IS_IN_SERVING_ENVIRONMENT.get():
            return self._model.predict_frame(request)
        if isinstance(request, np.ndarray) and request.ndim == 1 and request.dtype.kind == "U":
            request = request.tolist()
        else:
            self._check(request)
        scores = self._model.predict_frame(request)
        if scores["prediction"].hasnans:  # JSON has no NaN.
            return scores.astype(object).where(scores.notna(), None)
        return scores

    def _check(self, request: Any) -> None:
        """The server passes any JSON on, and answers an error raised here with 400."""
        sheet = Sheet("request", "The request", as_frame(request))
        if sheet.frame.empty and not isinstance(request, Mapping):
            return
        cells = sheet.frame.iloc[:, self._model.text_places(sheet)[0]].dropna()
        has_text = cells.empty or any(isinstance(cell, str) for cell in cells)
        if has_text and isinstance(request, Mapping):
            named = Columns(text_column=self._model.checkpoint.settings["text_column"]).hints
            has_text = any(sheet.find("text", name) for name in [*named, *roles.TEXT_NAMES])
        if not has_text:
            raise SentishiftError('The request holds no text. Send {"inputs": ["A review."]}.')
