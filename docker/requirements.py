"""Prints what the images need, so that their layer of packages outlasts a change of the code."""

import tomllib
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text())
project = settings["project"]
extras = [*project["optional-dependencies"]["cluster"], *settings["build-system"]["requires"]]
print(*project["dependencies"], *extras, sep="\n")
