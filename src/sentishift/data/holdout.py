"""The source rows that nothing is trained on, so that they can calibrate and judge."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sentishift.data.overlap import normalise

USUAL_SHARE = 0.1
# Small sources give up a larger share, as a few dozen rows say little.
WANTED_ROWS = 400
LARGEST_SHARE = 0.25


def lots(texts: Sequence[str]) -> NDArray[np.float64]:
    """A number from 0 to 1 for each text, the same for its repeats, in every file and run."""
    return np.array([zlib.crc32(key) / 2**32 for key in normalise(texts)])


def held_out(texts: Sequence[str], labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Every class keeps at least half of its rows for training."""
    chosen = lots(texts) < np.clip(WANTED_ROWS / len(texts), USUAL_SHARE, LARGEST_SHARE)
    is_starved = 2 * np.bincount(labels, weights=chosen) > np.bincount(labels)
    return np.asarray(chosen & ~is_starved[labels])
