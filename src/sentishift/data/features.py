"""Ready-made feature vectors. They travel as text: `name:value` pairs, separated by spaces."""

import re

FEATURES_COLUMN = "features"
FEATURE = re.compile(r"\S+:[+-]?(\d{1,20}(\.\d*)?|\.\d+)([eE](-\d+|\+?[01]?\d))?")


def is_feature_row(row: str) -> bool:
    return all(map(FEATURE.fullmatch, row.split()))
