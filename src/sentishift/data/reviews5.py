"""The Reviews-5 benchmark, assembled by Yu & Jiang (2016).

Its reviews and labels are from Hu & Liu (2004), SemEval 2015, Pang & Lee (2005) and
Socher et al. (2013).
"""

import os
from pathlib import Path

import pooch

from sentishift.environment import home
from sentishift.errors import SentishiftError, one_line

BASE_URL = (
    "https://raw.githubusercontent.com/WArushrush/Curriculum-CycleGAN/"
    "2a861bd87b027ff2f8a7058cd4fe1199a409cec2/five-domains/"
)
DOMAINS = {
    "camera": "custrev",
    "laptop": "laptop",
    "restaurant": "restaurant",
    "movie1": "rt-polarity",
    "movie2": "stsa_binary",
}
SHA256 = {
    "custrev_test": "83a545de9bddcb82ca2eb30bee1d2c36e5684db164148655c4e4b0e462d19e16",
    "custrev_train": "4203cf6a1d1909f18e58d77b2668f5f37f90197844053826c3faea53ed516786",
    "laptop_test": "43129cdd9d4ff8a68fce69e6352a5927485559f59f71a83d8614102bbe7c96ac",
    "laptop_train": "4137d569efe2d0ededcc0b705a0a32c60a640399da8152e6e7f0f3901313ae49",
    "restaurant_test": "99e5c85cba473dd9bd23d8772442cf0053ed7d2c049fcbb10f360485ecbd5a06",
    "restaurant_train": "b97a0906840df1b37fcdc14e414f75105c2db9780ae1e21a407777b08e0d06a4",
    "rt-polarity_test": "cb2820007fc3b77176eff63d031afeb4879894706181288d943b38de99ae747a",
    "rt-polarity_train": "58d8ca928ef314b3ce6573049d8ceeba6b99887876f76f691e4976263a799534",
    "stsa_binary_test": "2a87ed4b9b504aad468914979f9b4dfdecafe3751ee6280703725b71ae5ac97c",
    "stsa_binary_train": "eedff5cbbf38f5d8a33a11c3765a7eca3a71e1a4db26099f956a7d7ed52ee5f3",
}


def fetch(part: str) -> Path:
    """The file of a part such as `laptop/train`, from `SENTISHIFT_DATA` or downloaded."""
    domain, _, split = part.partition("/")
    stem = f"{DOMAINS.get(domain)}_{split}"
    if stem not in SHA256:
        raise SentishiftError(
            f"Reviews-5 has no part '{part}'. Write DOMAIN/train or DOMAIN/test, "
            f"with one of {', '.join(DOMAINS)}."
        )
    name = f"{stem}.txt"
    if folder := os.environ.get("SENTISHIFT_DATA"):
        return _local_copy(Path(folder).expanduser() / "reviews5", name)
    try:
        cache = home() / "downloads" / "reviews5"
        return Path(pooch.retrieve(BASE_URL + name, SHA256[stem], fname=name, path=cache))
    except (OSError, ValueError) as error:
        raise SentishiftError(
            f"{BASE_URL}{name}: download failed ({one_line(error)}). Try again, or set "
            f"SENTISHIFT_DATA to a folder that holds reviews5/{name}."
        ) from error


def _local_copy(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / f"{name}.xz"):
        if path.is_file():
            return path
    raise SentishiftError(
        f"{folder}: holds neither {name} nor {name}.xz. Add it, or unset SENTISHIFT_DATA to "
        "download it."
    )
