"""Probabilities as the columns that every interface returns."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def scores_frame(probabilities: NDArray[np.float64], classes: list[str]) -> pd.DataFrame:
    predictions = np.array(classes, dtype=object)[probabilities.argmax(axis=1)]
    predictions[np.isnan(probabilities).any(axis=1)] = None
    frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in classes])
    frame.insert(0, "prediction", pd.Series(predictions, dtype=object))
    return frame
