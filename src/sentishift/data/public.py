"""The public data sets, at locations such as `reviews5:laptop/train`. docs/data.md credits them."""

import os
from pathlib import Path

from sentishift.environment import home
from sentishift.errors import SentishiftError, one_line

PINS = Path(__file__).with_name("pins.txt")
"""In pooch's registry form: a file, its SHA-256, and its URL."""

REVIEWS5_STEMS = {
    "camera": "custrev",
    "laptop": "laptop",
    "restaurant": "restaurant",
    "movie1": "rt-polarity",
    "movie2": "stsa_binary",
}
SETS = {
    "reviews5": ("reviews5/{stem}_{part}.txt", "laptop/train"),
    "amazon": ("amazon-chen12/{domain}_{part}.svmlight", "books/train"),
    "blitzer": ("blitzer-raw/{domain}/{part}.review", "books/positive"),
    "blitzer-acl": ("blitzer-processed-acl/{domain}/{part}.review", "books/positive"),
    "webis": ("webis-cls-10/{folders}/{part}.review", "de-books/train"),
    "vectors": ("word-vectors/{domain}/word2vec.{part}", "es-en/es"),
    "muse": ("muse-dictionaries/{domain}.txt", "en-it"),
}
"""Each set's files, and an example of a part."""


def is_public(location: str) -> bool:
    return location.startswith(tuple(f"{name}:" for name in SETS))


def domain_of(location: str) -> str:
    return location.partition(":")[2].partition("/")[0]


def local_path(location: str) -> Path:
    """A user's path as it is; a public file from `SENTISHIFT_DATA`, or else downloaded."""
    if not is_public(location):
        return Path(location)
    import pooch

    name, domain = location.partition(":")[0], domain_of(location)
    pattern, example = SETS[name]
    file = pattern.format(
        domain=domain,
        part=location.partition("/")[2],
        stem=REVIEWS5_STEMS.get(domain),
        folders=domain.replace("-", "/"),
    )
    downloads = pooch.create(home() / "downloads", base_url="")
    downloads.load_registry(PINS)
    if file not in downloads.registry:
        raise SentishiftError(
            f"{location}: no such part. Write it like {name}:{example}; docs/data.md lists them."
        )
    if folder := os.environ.get("SENTISHIFT_DATA"):
        return _local_copy(Path(folder).expanduser() / file)
    try:
        return Path(downloads.fetch(file))
    except (OSError, ValueError) as error:
        raise SentishiftError(
            f"{downloads.get_url(file)}: download failed ({one_line(error)}). Try again, or set "
            f"SENTISHIFT_DATA to a folder that holds {file}."
        ) from error


def _local_copy(plain: Path) -> Path:
    for path in (plain, plain.with_name(f"{plain.name}.xz")):
        if path.is_file():
            return path
    raise SentishiftError(
        f"{plain.parent}: holds neither {plain.name} nor {plain.name}.xz. Add it, or unset "
        "SENTISHIFT_DATA to download it."
    )
