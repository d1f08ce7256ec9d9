import pytest
from support import ROOT

from pipelines.configured import read_config
from sentishift import SentishiftError
from sentishift.config.runs import RunConfig, ScoringConfig

VALID = "sources: a.csv\ntargets: [b.csv]\n"


def read(folder, text):
    (folder / "run.yaml").write_text(text)
    return read_config(RunConfig, folder / "run.yaml")


def test_shorthands_expand_and_paths_follow_the_file(tmp_path):
    config = read(tmp_path, VALID + "method: wdirl-cmd\nencoder: tfidf\nenable_cache: false\n")
    assert (config.method.name, config.encoder.name) == ("wdirl-cmd", "tfidf")
    assert config.sources[0].path == str(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("", 300),
        ("method: wdirl-cmd", 300),
        ("encoder: tfidf", 500),
        ("method: {steps: 500}", 500),
    ],
)
def test_the_heads_schedule_is_short_after_tuning_unless_set(tmp_path, text, steps):
    assert read(tmp_path, VALID + text).method.steps == steps


def test_the_users_settings_go_over_the_presets_and_survive_being_stored(tmp_path):
    config = read(tmp_path, VALID + "encoder: {tuning: {rows: 7}}")
    assert [(each.rows, each.layers) for each in config.tunings.values()] == [(7, 2), (7, 4)]
    assert (
        type(config).model_validate_json(config.model_dump_json()).model_dump()
        == config.model_dump()
    )
    assert [each.tokens for each in config.tunings.values()] == [None, None]
    fast = read(tmp_path, VALID + "preset: fast\nencoder: some/model")
    assert (fast.tunings, list(fast.encoders), fast.method.auto.candidates) == ({}, ["usual"], [])
    assert (fast.encoder.layers, read(tmp_path, VALID + "preset: fast").encoder.layers) == (None, 8)
    both = read(tmp_path, VALID + "preset: fast\nencoder: a/b\nmultilingual_encoder: c/d")
    assert (both.tunings, both.multilingual_encoder.max_tokens) == ({}, 128)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (VALID + "methd: x", "unknown key 'methd'. Did you mean 'method'"),
        (VALID + "encoder: {tuning: {rowz: 5}}", "unknown key 'encoder.tuning.rowz'"),
        (VALID + "method: {cyclegan: {curiculum: none}}", "Did you mean 'curriculum'"),
        (VALID + "encoder: {vectors: {files: {eng: a.vec}}}", "'eng' has a file, but is neither"),
        (VALID + "encoder: {projection: {dictionaries: {en: a.txt}}}", "start: dictionary"),
        (VALID + "tune: false", "unknown key 'tune'. It belongs elsewhere"),
        ("source: a.csv\ntargets: b.csv", "Did you mean 'sources'"),
        ("sources: a.csv", "'targets' is missing"),
        (VALID + "method: magic", "choose from auto, source-only"),
        (VALID + "preset: quick", "'fast', 'default' or 'best'"),
        (VALID + "name: ../up", "'name': use only letters"),
        (VALID + "seed: [1\nname: x", "line 4: not readable as YAML"),
        ("", "holds no settings"),
    ],
)
def test_mistakes_get_one_line(tmp_path, text, complaint):
    with pytest.raises(SentishiftError, match=f"run.yaml.*{complaint}") as caught:
        read(tmp_path, text)
    assert "\n" not in caught.value.message


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_are_valid(path):
    assert read_config(ScoringConfig if "scoring" in path.name else RunConfig, path)
