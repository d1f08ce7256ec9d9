"""The pipeline in process, on real ZenML and MLflow."""

import re
import shutil
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from support import QUICK, TOPICS, reviews

import mda_pipeline
import sentishift
from sentishift.config.runs import RunConfig
from sentishift.encoders.transformer import TransformerEncoder
from sentishift.environment import home, tracking_uri

ALWAYS = {"ingest_0", "check_registry", "locate_encoder", "report", "publish"}


@pytest.fixture
def settings(files, tmp_path):
    return {
        "name": tmp_path.name,
        "sources": [files["books"], files["films"]],
        "targets": [files["pans"]],
        "encoder": "tfidf",
        "method": QUICK,
    }


@pytest.fixture
def client():
    return mlflow.MlflowClient(tracking_uri())


def launch(settings, **changes):
    return mda_pipeline(RunConfig(**settings | changes))


def executed(run):
    return {name for name, step in run.steps.items() if step.status == "completed"} - ALWAYS


def summary(run):
    return run.steps["publish"].output.load()


def edit(path, change):
    change(pd.read_csv(path)).to_csv(path, index=False)


def test_each_change_reruns_exactly_what_depends_on_it(settings, files, tiny_bert):
    settings["encoder"] = {"name": tiny_bert, "tune": False}
    first = launch(settings)
    assert len(executed(first)) == 6
    assert executed(launch(settings)) == set()

    head = {"train_0", "evaluate_0"}
    assert executed(launch(settings, method=QUICK | {"name": "wdirl-cmd"})) == head
    assert executed(launch(settings, seed=1)) == head

    edit(files["pans"], lambda rows: rows.assign(label=rows["label"].to_numpy()[::-1]))
    scrambled = launch(settings)
    assert executed(scrambled) == {"evaluate_0"}
    edit(files["pans"], lambda rows: rows[["text"]])
    deleted = launch(settings)
    assert executed(deleted) == {"evaluate_0"}
    assert len({summary(run)["pans"]["model_uri"] for run in (first, scrambled, deleted)}) == 1

    edit(files["pans"], lambda rows: rows[1:])
    assert executed(launch(settings)) == {"encode_targets_0", *head}
    edit(files["books"], lambda rows: rows[1:])
    assert executed(launch(settings)) == {"featurise_0", "pretrain_0", "encode_sources_0", *head}


def test_a_retraining_encodes_only_the_new_rows(settings, files, tiny_bert, monkeypatch):
    encoded, encode = [], TransformerEncoder.encode

    def counted(self, tokens):
        encoded.append(len(tokens))
        return encode(self, tokens)

    def grown(name):
        more = pd.DataFrame({"text": [f"{TOPICS[name][0]} {'so ' * n}dull" for n in range(9, 15)]})
        edit(files[name], lambda rows: pd.concat([rows, more.assign(label="negative")]))
        encoded.clear()
        return launch(settings)

    # Judging a new version may encode a few rows too.
    settings |= {"encoder": {"name": tiny_bert, "reuse": "champion"}}
    settings |= {"promotion": {"automatic": False}}
    first = sentishift.load(summary(launch(settings))["pans"]["model_uri"])
    monkeypatch.setattr(TransformerEncoder, "encode", counted)
    grown("pans")
    assert encoded == [6]
    run = grown("books")
    assert encoded == [6]

    encoded.clear()
    mda_pipeline.with_options(enable_cache=False)(RunConfig(**settings))
    assert sum(encoded) > 300

    latest = sentishift.load(summary(run)["pans"]["model_uri"])
    assert latest.encoder.checkpoint.digest == first.encoder.checkpoint.digest
    (stored,) = run.steps["encode_targets_0"].output.load().values()
    fresh = first.encoder.encode_texts(pd.read_csv(files["pans"])["text"].tolist())
    np.testing.assert_allclose(stored.whole(), fresh, atol=1e-6)


def test_other_hardware_encodes_anew_and_the_stack_must_suit_the_settings(settings, monkeypatch):
    launch(settings)
    monkeypatch.setenv("SENTISHIFT_DEVICE", "cpu")
    assert {"encode_sources_0", "encode_targets_0"} <= executed(launch(settings))
    remote = {"sources": "s3://own/a.csv", "targets": "s3://own/b.csv", "cluster": {"image": "x"}}
    with pytest.raises(sentishift.SentishiftError, match="sentishift stack"):
        launch(settings, **remote)
    with pytest.raises(ValueError, match="nothing is uploaded"):
        launch(settings, cluster=remote["cluster"])


def test_new_weights_in_the_encoders_folder_are_noticed(settings, tiny_bert, tmp_path):
    from safetensors.numpy import load_file, save_file

    settings["encoder"] = folder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    launch(settings)
    weights = load_file(folder / "model.safetensors")
    save_file({key: value * 2 for key, value in weights.items()}, folder / "model.safetensors")
    assert len(executed(launch(settings))) == 6


def test_enable_cache_in_yaml_cannot_hide_an_edited_file(settings, files, tmp_path):
    path = tmp_path / "run.yaml"
    path.write_text(RunConfig(**settings).model_dump_json()[:-1] + ', "enable_cache": true}')
    mda_pipeline.with_options(config_path=str(path))()
    edit(files["pans"], lambda rows: rows[:50])
    run = mda_pipeline.with_options(config_path=str(path))()
    assert summary(run)["pans"]["data"]["target_rows"] == 50


def test_only_evaluate_receives_the_targets_labels(settings):
    run = launch(settings)
    (labels,) = run.steps["ingest_0"].outputs["target_labels"]
    takers = {
        name
        for name, step in run.steps.items()
        if labels.id in {each.id for inputs in step.inputs.values() for each in inputs}
    }
    assert takers == {"evaluate_0"}


def test_the_test_file_is_scored_but_not_trained_on(settings, files):
    settings["method"] = QUICK | {"name": "wdirl-cmd"}
    without = summary(launch(settings))["pans"]
    held = summary(launch(settings, targets={"path": files["pans"], "test_path": files["tents"]}))
    assert held["pans"]["model_uri"] == without["model_uri"]
    assert [held["pans"]["scores"][rows]["rows"] for rows in ("whole", "test")] == [240, 120]


def test_targets_with_equal_sources_share_the_encoder_and_shards_change_no_model(
    settings, files, tiny_bert, tmp_path
):
    leaky = tmp_path / "leaky.csv"
    pd.concat([reviews("tents"), pd.read_csv(files["books"])[:3]]).to_csv(leaky, index=False)
    settings |= {"targets": [files["pans"], files["tents"], leaky], "encoder": tiny_bert}
    run = launch(settings)
    assert {name for name in executed(run) if "pretrain" in name} == {"pretrain_0", "pretrain_2"}
    assert [each["data"]["source_rows_overlapping"] for each in summary(run).values()] == [0, 0, 3]

    edit(files["tents"], lambda rows: rows[1:])
    apart = launch(settings)
    assert executed(apart) == {"ingest_1", "ingest_2", "encode_targets_1", "train_1", "evaluate_1"}
    for shards in (1, 4):
        again = summary(launch(settings, shards=shards))
        assert {key: each["model_uri"] for key, each in again.items()} == {
            key: each["model_uri"] for key, each in summary(apart).items()
        }


@pytest.mark.parametrize(("encoder", "method"), [("tfidf", "c-cyclegan"), ("bert", "auto")])
def test_fit_gives_the_pipelines_model(settings, tiny_bert, encoder, method):
    shared = {
        "encoder": tiny_bert if encoder == "bert" else encoder,
        "method": QUICK | {"name": method},
    }
    published = sentishift.load(summary(launch(settings, **shared))["pans"]["model_uri"])
    fitted = sentishift.fit(settings["sources"], settings["targets"][0], **shared)
    texts = reviews("tents")["text"]
    assert np.array_equal(fitted.predict_proba(texts), published.predict_proba(texts))


def test_mlflow_gets_the_record_once(settings, client, tiny_bert):
    settings["encoder"] = tiny_bert
    first, again = (summary(launch(settings))["pans"] for _ in range(2))
    assert again == first | {"is_new_version": False}

    run_id, name = first["mlflow_run_id"], f"{settings['name']}-pans"
    data = client.get_run(run_id).data
    assert data.params["method.name"] == "source-only"
    assert data.params["data.sources_sha256"] == first["data"]["sources_sha256"]
    assert data.metrics["whole.accuracy"] == first["scores"]["whole"]["accuracy"]
    for curve in ("loss.encoder.task", "loss.method.task"):
        assert len(client.get_metric_history(run_id, curve)) > 10

    assert str(client.get_model_version_by_alias(name, "champion").version) == "1"
    with pytest.raises(sentishift.SentishiftError, match=r"MLflow at .*not found"):
        sentishift.load("models:/nobody@champion")


@pytest.mark.parametrize(
    ("step", "artifact", "damage"),
    [
        ("pretrain_0", "encoders", "delete"),
        ("evaluate_0", "metrics", "flip"),
    ],
)
def test_a_damaged_cache_mends_itself(settings, step, artifact, damage):
    run = launch(settings)
    spoil(run.steps[step].outputs[artifact][0].uri, damage)
    mended = launch(settings)
    assert step in executed(mended)
    assert summary(mended)["pans"]["scores"] == summary(run)["pans"]["scores"]
    assert executed(launch(settings)) == set()


@pytest.mark.parametrize("damage", ["delete", "flip"])
def test_a_damaged_registered_version_is_refused_and_a_rerun_restores_it(settings, damage):
    uri = summary(launch(settings))["pans"]["model_uri"]
    spoil(home() / "artifacts" / settings["name"], damage)
    with pytest.raises(sentishift.SentishiftError, match=re.escape(uri)):
        sentishift.load(uri)
    assert summary(launch(settings))["pans"]["model_uri"] == uri
    assert sentishift.load(uri).predict("lid great").tolist() == ["positive"]


def spoil(folder, damage):
    if damage == "delete":
        return shutil.rmtree(folder)
    for path in [*Path(folder).rglob("sentishift.*"), *Path(folder).rglob("*.parquet")]:
        content = bytearray(path.read_bytes())
        content[len(content) // 3] ^= 1
        path.write_bytes(content)
    return None
