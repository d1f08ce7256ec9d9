"""Retraining, on real ZenML and MLflow: which version becomes the champion."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import mlflow
import numpy as np
import pandas as pd
import pytest
from support import OPINIONS, QUICK, invoke, reviews, translated

import mda_pipeline
import sentishift
from sentishift.config.runs import RunConfig
from sentishift.environment import tracking_uri
from sentishift.promotion import aliases, turns
from sentishift.stages import publish as stage

FLIP = {"negative": "positive", "positive": "negative"}
PROBES = ["lid great", "lid awful", "the steel is quite dull really"]


class Shop:
    def __init__(self, folder):
        self.folder, self.name = folder, f"{folder.name}-pans"
        self.client = mlflow.MlflowClient(tracking_uri(), tracking_uri())
        for domain in ("books", "films", "pans"):
            self.write(domain, self.rows(domain))

    def rows(self, domain, count=200, **options):
        return reviews(domain, count, seed=self.folder.name, **options)

    def write(self, name, rows):
        rows.to_csv(self.folder / f"{name}.csv", index=False)
        return self.folder / f"{name}.csv"

    def train(self, sources=("books", "films"), **changes):
        settings = {
            "name": self.folder.name,
            "sources": [self.folder / f"{name}.csv" for name in sources],
            "targets": self.folder / "pans.csv",
            "encoder": "tfidf",
            "method": QUICK,
        }
        return mda_pipeline(RunConfig(**settings | changes)).steps["publish"].output.load()["pans"]

    def aliases(self):
        found = self.client.get_registered_model(self.name).aliases
        return {alias: int(version) for alias, version in found.items()}

    def versions(self):
        return json.loads(invoke("models", "show", self.name, "--json").stdout)["versions"][::-1]

    def answers(self):
        return sentishift.load(f"models:/{self.name}@champion").predict_proba(PROBES).tolist()


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_a_retraining_story(shop):
    first, before = shop.train(), shop.answers()
    shop.write("books", shop.rows("books", 260))
    assert shop.train()["is_champion"]
    assert shop.aliases() == {"champion": 2}
    assert (after := shop.answers()) != before
    assert not shop.train()["is_new_version"]

    good = shop.rows("films")
    shop.write("films", good.replace({"label": FLIP}))
    assert "held-out source rows" in shop.train()["promotion"]["reason"]
    shop.write("films", good.assign(label=np.random.default_rng(0).permutation(good["label"])))
    assert "'films'" in shop.train()["promotion"]["reason"]
    assert shop.aliases() == {"champion": 2, "challenger": 4}
    assert shop.answers() == after

    invoke("models", "rollback", shop.name, "--reason", "Complaints.")
    assert shop.answers() == before
    shop.write("films", good)
    assert not shop.train()["is_champion"]
    assert "no earlier champion" in invoke("models", "rollback", shop.name).stderr
    versions = shop.versions()
    decisions = ["promoted", "rolled back", "not promoted", "not promoted"]
    assert [each["decision"] for each in versions] == decisions
    assert "Complaints." in shop.client.get_model_version(shop.name, "2").tags["sentishift.reason"]
    assert versions[0]["lineage"]["sources_sha256"] == first["data"]["sources_sha256"]

    invoke("models", "promote", shop.name)
    assert shop.aliases() == {"champion": 4}
    invoke("models", "promote", shop.name, 2)
    assert shop.answers() == after
    assert invoke("models", "promote", shop.name, 9).exit_code == 1

    def listed(*options):
        found = json.loads(invoke("models", "list", "--json", *options).stdout)["models"]
        return shop.name in [each["name"] for each in found]

    assert listed("--name", shop.folder.name, "--target", "Pans", "--language", "en")
    assert listed("--name", shop.name, "--language", "english")
    assert not any(listed(option, "de") for option in ("--name", "--target", "--language"))
    assert "rolled back" not in invoke("models", "show", f"{shop.name}/1").stdout


def test_a_new_source_is_welcome_only_if_its_labels_are_sound(shop):
    shop.train()
    sources, rows = ("books", "films", "tents"), shop.rows("tents", 60)
    shuffled = rows.assign(label=np.random.default_rng(0).permutation(rows["label"]))
    for spoilt in (rows.replace({"label": FLIP}), shuffled):
        shop.write("tents", spoilt)
        assert "'tents'" in shop.train(sources)["promotion"]["reason"]
    shop.write("tents", shop.rows("tents", classes=list(OPINIONS)))
    assert "classes" in shop.train(sources)["promotion"]["reason"]
    shop.write("tents", rows)
    assert not shop.train(sources, promotion={"automatic": False})["is_champion"]
    assert shop.aliases() == {"champion": 1, "challenger": 5}
    assert shop.train(sources)["is_champion"]
    shop.write("abroad", translated(rows))
    assert shop.train((*sources, "abroad"))["is_champion"]


def test_a_first_champion_with_shuffled_labels_gives_way_to_a_sound_model(shop):
    rows = shop.rows("books", 400)
    shop.write("books", rows.assign(label=np.random.default_rng(1).permutation(rows["label"])))
    assert shop.train(["books"])["verdict"]["level"] == "untrusted"
    shop.write("books", rows)
    assert shop.train(["books"])["is_champion"]


def test_the_users_reference_judges_and_is_not_learnt_from(shop):
    for name in ("books", "films"):
        shop.write(name, shop.rows(name).replace({"label": FLIP}))
    checked = shop.rows("pans")[:60]
    promotion = {"reference": shop.write("checked", checked)}
    assert shop.train(promotion=promotion)["scores"]["test"]["rows"] >= 60
    shop.write("checked", checked.replace({"label": FLIP}))
    assert not shop.train(promotion=promotion)["is_new_version"]

    shop.write("checked", checked)
    for name in ("books", "films"):
        shop.write(name, shop.rows(name))
    taught = shop.train(promotion=promotion, target_labels=promotion["reference"])
    assert "Only 0 reference rows" in taught["promotion"]["reason"]
    mended = shop.train(promotion=promotion)
    assert mended["is_champion"]
    assert "reference rows" in mended["promotion"]["reason"]


@pytest.fixture
def outcomes(shop, monkeypatch):
    """A champion, and what two more runs would publish."""
    shop.train()
    made = []
    with monkeypatch.context() as patch:
        patch.setattr(stage, "publish", lambda *arguments: made.append(arguments) or {})
        patch.setattr(type(mda_pipeline), "close", lambda *_: None)
        for seed in (1, 2):
            shop.train(seed=seed)
    return made


def test_runs_that_publish_at_once_take_turns(shop, outcomes, monkeypatch):
    together, judge, create = (
        threading.Barrier(3),
        aliases.judge,
        mlflow.MlflowClient.create_model_version,
    )
    saving, save = threading.Lock(), sentishift.registry.save_pyfunc

    def saved_alone(*arguments):
        with saving:  # MLflow changes its process's state to save a model.
            return save(*arguments)

    def created_together(*arguments, **options):
        together.wait(60)
        return create(*arguments, **options)

    monkeypatch.setattr(sentishift.registry, "save_pyfunc", saved_alone)
    monkeypatch.setattr(mlflow.MlflowClient, "create_model_version", created_together)
    judged = []

    def judged_slowly(*arguments):
        judged.append(time.sleep(1))
        return judge(*arguments)

    monkeypatch.setattr(aliases, "judge", judged_slowly)
    with ThreadPoolExecutor(3) as pool:
        summaries = list(pool.map(lambda each: stage.publish(*each), [*outcomes, outcomes[0]]))

    assert summaries[0]["model_uri"] == summaries[2]["model_uri"]
    assert summaries[0]["promotion"] == summaries[2]["promotion"]
    assert len(judged) == 2
    _, second, third = shop.versions()
    assert (second["replaced"], third["replaced"]) == (1, second["version"])
    assert f"Against version {second['version']}" in third["reason"]
    assert shop.aliases() == {"champion": third["version"]}


def test_a_run_that_died_does_not_hold_up_the_next_and_equal_inputs_register_nothing(
    shop, outcomes, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(stage, "decide", lambda *_: None)
        stage.publish(*outcomes[0])
    monkeypatch.setattr(turns, "SILENCE_SECONDS", 0.5)
    assert stage.publish(*outcomes[1])["is_champion"]
    assert [each["decision"] for each in shop.versions()] == ["promoted", "abandoned", "promoted"]

    # As on a GPU, where one seed does not give one model.
    first = outcomes[0][0].model.checkpoint
    noisy = sentishift.Model(replace(first, settings=first.settings | {"noise": 1}))
    again = stage.publish(replace(outcomes[1][0], model=noisy), *outcomes[1][1:])
    assert (again["is_new_version"], again["model_uri"][-2:]) == (False, "/3")


def test_only_held_out_reviews_are_kept_and_a_champion_without_them_stays(shop, tmp_path):
    run = shop.client.get_run(shop.train()["mlflow_run_id"])
    path = f"{run.info.artifact_uri.removeprefix('file://')}/reference.parquet"
    kept = pd.read_parquet(path)
    assert set(kept.dropna(subset="text")["role"]) == {"held out"}
    assert not set(kept.query("role == 'held out'")["key"]) & set(
        kept.query("role == 'learnt'")["key"]
    )

    (tmp_path / path).rename(tmp_path / "away")
    assert "by hand" in shop.train(seed=1)["promotion"]["reason"]
    (tmp_path / "away").rename(path)
    assert shop.train(seed=1)["is_champion"]
