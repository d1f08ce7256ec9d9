"""The manual's commands, as they are written."""

import re
import shlex
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from support import ROOT
from zenml.cli import cli as zenml

from sentishift.cli import main
from sentishift.presets import PRESETS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# In the order in which a user meets them. The others need a cluster, or hours.
RUN = ["README.md", "docs/data.md", "docs/trust.md", "docs/models.md", "docs/serving.md"]
PROGRAMS = {"sentishift": main, "zenml": zenml}


def examples(page):
    """Each block of Python, and each command of ours as a list."""
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.S):
        if language == "python":
            yield block
            continue
        lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").split("\n"))
        yield from (words for words in lines if words and words[0] in PROGRAMS)


def test_the_examples_run(tmp_path, monkeypatch, tiny_bert):
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(PRESETS["default"]["english"], "name", tiny_bert)
    monkeypatch.setitem(PRESETS["default"], "method", {"steps": 20, "auto": {"candidates": []}})
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
    for example in (each for page in RUN for each in examples(ROOT / page)):
        if isinstance(example, str):
            exec(example, {})
            continue
        result = CliRunner().invoke(PROGRAMS[example[0]], example[1:])
        assert result.exit_code == 0, (example, result.output, result.exception)
        if "suggest-labels" in example:
            rows = pd.read_csv(path := example[example.index("-o") + 1])
            rows[:10].assign(label=["negative", "positive"] * 5).to_csv(path, index=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for example in examples(page):
        if not isinstance(example, str):
            command, rest = PROGRAMS[example[0]], example[1:]
            while hasattr(command, "commands"):
                command, rest = command.get_command(None, rest[0]), rest[1:]
            command.make_context("example", rest)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]
