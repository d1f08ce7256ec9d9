"""What `--preset` stands for. The user's own settings go over these."""

from typing import Any

SMALL_ENCODER = "intfloat/e5-small-v2"
BASE_ENCODER = "intfloat/e5-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# `english` and `multilingual` apply where the user names no encoder, `any` also to a named one.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "fast": {
        "any": {"tune": False, "max_tokens": 128, "source_rows": 6000},
        # Its upper four layers take a third of the time, and add little to sentiment.
        "english": {"name": SMALL_ENCODER, "layers": 8},
        "multilingual": {"name": MULTILINGUAL_ENCODER},
        "method": {"auto": {"candidates": []}, "student_loss": 0.012},
    },
    "default": {
        "any": {"source_rows": 25_000},
        "english": {
            "name": BASE_ENCODER,
            "max_tokens": 256,
            "tuning": {
                "layers": 2,
                "tokens": 150_000,
                "least_rows": 2000,
                "learning_rate": 1e-4,
                "max_tokens": 256,
            },
        },
        "multilingual": {
            "name": MULTILINGUAL_ENCODER,
            "max_tokens": 128,
            "tuning": {"layers": 4, "tokens": 600_000, "learning_rate": 2e-4, "max_tokens": 256},
        },
        "method": {},
    },
    "best": {
        "any": {"source_rows": 100_000, "tuning": {"rows": 40_000, "max_tokens": 256}},
        "english": {
            "name": BASE_ENCODER,
            "tuning": {"learning_rate": 3e-5},
        },
        "multilingual": {"name": MULTILINGUAL_ENCODER, "max_tokens": 256},
        "method": {"auto": {"candidates": ["c-cyclegan", "wdirl-cmd", "wdirl-dann"], "steps": 500}},
    },
}


def merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key at every depth."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both else value
    return result
