"""Shares, suggestions, handed labels, the backtest and the report, as users meet them."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import mlflow
import pandas as pd
import pytest
from support import ROOT, invoke, reviews

import sentishift
from sentishift.config.fitting import FitConfig
from sentishift.data.ingest import TargetSheets
from sentishift.data.sheet import Sheet
from sentishift.environment import tracking_uri
from sentishift.presets import BASE_ENCODER, MULTILINGUAL_ENCODER
from sentishift.stages.ingest import ingest

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)> lid"
GERMAN = [f"Der Deckel Nummer {n} schließt überhaupt nicht richtig" for n in range(40)]


def train(folder, *more):
    sources = ["--source", folder / "books.csv", "--source", folder / "films.csv"]
    options = ["--name", "trust", "--encoder", "tfidf", "--out", folder / "out", "--json"]
    result = invoke("train", *sources, "--target", folder / "pans.csv", *options, *more)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["targets"]["pans"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trust")
    for name in ("books", "films"):
        reviews(name, 400, seed="trust").to_csv(folder / f"{name}.csv", index=False)
    target = reviews("pans", 200, ["negative", "positive", "positive", "positive"])
    target.loc[0, "text"] = MARKUP
    target.to_csv(folder / "pans.csv", index=False)
    summary = train(folder)
    return SimpleNamespace(folder=folder, summary=summary, uri=summary["model_uri"], target=target)


def test_the_default_method_reports_its_estimates(trained):
    summary = trained.summary
    low, high = summary["class_share_intervals"]["positive"]
    assert (summary["method"], summary["verdict"]["level"]) == ("auto", "good")
    assert 0.73 < low < high < 0.77
    assert summary["estimated_accuracy"] == pytest.approx(1, abs=0.05)


def test_the_report_is_one_inert_page_in_mlflow_with_the_verdict_first(trained):
    page, tags = Path(trained.summary["report"]).read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert "&lt;script&gt;alert(1)" in page
    assert not [tag for tag, more in tags if tag in ("script", "img", "link") or "src" in more]
    parts = ["Fit to use", "Class shares", "no neutral class", "c-cyclegan", "each source counted"]
    parts += ["latent space", "Training curves", "predicted →", "Reliability diagram"]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    run = mlflow.MlflowClient(tracking_uri()).get_run(trained.summary["mlflow_run_id"])
    assert mlflow.artifacts.load_text(f"{run.info.artifact_uri}/report.html") == page
    assert run.data.metrics["estimated_accuracy"] == trained.summary["estimated_accuracy"]


def test_the_registered_model_has_a_card_and_no_rows(trained):
    version = mlflow.MlflowClient(tracking_uri()).get_model_version("trust-pans", "1")
    folder = Path(mlflow.artifacts.download_artifacts(version.source))
    assert version.description == (folder / "MODEL_CARD.md").read_text()
    assert "Fit to use" in version.description
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    texts = [*trained.target["text"], *pd.read_csv(trained.folder / "books.csv")["text"]]
    assert not [text for text in texts if text.encode() in stored]


def test_shares_follow_a_later_file_and_not_the_trained_prior(trained, tmp_path):
    months = {"May": ["negative"] * 9 + ["positive"], "June": ["negative", "positive"]}
    later = pd.concat(reviews("pans", 200, each, 1).assign(month=m) for m, each in months.items())
    later.drop(columns="label").to_csv(tmp_path / "later.csv", index=False)
    arguments = ["shares", trained.uri, tmp_path / "later.csv", "--by", "month"]
    found = json.loads(invoke(*arguments, "--json").stdout)
    shares = [each["class_shares"]["positive"] for each in (*found["groups"].values(), found)]
    assert shares == pytest.approx([0.1, 0.5, 0.3], abs=0.03)
    assert re.search(r"June +200 .* negative", invoke(*arguments).stdout)
    assert "no column 'day'" in invoke(*arguments[:-1], "day").stderr

    again = sentishift.load(trained.uri).shares(trained.target)
    assert again["class_shares"] == pytest.approx(trained.summary["class_shares"])


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        (GERMAN, r"another language.*German"),
        ([f"Order {n} was sent" for n in range(40)], "not be reviews"),
    ],
)
def test_a_file_far_from_every_source_gets_a_plain_verdict(trained, texts, reason):
    verdict = sentishift.load(trained.uri).shares(texts)["verdict"]
    assert verdict["level"] == "untrusted"
    assert re.search(reason, " ".join(verdict["reasons"]))


def test_a_model_from_before_the_gauge_says_what_to_do():
    with pytest.raises(sentishift.SentishiftError, match="Train it again"):
        sentishift.load(ROOT / "tests" / "stored" / "format-1" / "tfidf").shares(["fine"])


def test_suggested_rows_come_back_as_labels_and_are_not_scored(trained, tmp_path):
    trained.target[["text"]].to_csv(tmp_path / "bare.csv", index=False)
    asked = tmp_path / "asked.csv"
    command = ["suggest-labels", trained.uri, tmp_path / "bare.csv", "-n", 30, "-o", asked]
    invoke(*command)
    rows = pd.read_csv(asked)
    assert (len(rows), list(rows), rows["label"].count()) == (30, ["text", "label"], 0)

    rows["label"] = rows["text"].map(dict(trained.target.values)).str.upper()
    rows.loc[25:, "label"] = None
    rows.to_csv(asked, index=False)
    assert "may hold your labels" in invoke(*command).stderr
    summary = train(trained.folder, "--target-labels", asked)
    assert summary["labels_handed_over"] == 25
    assert summary["scores"]["whole"]["rows"] <= 175
    sources = [trained.folder / "books.csv", trained.folder / "films.csv"]
    fitted = sentishift.fit(sources, trained.folder / "pans.csv", asked, encoder="tfidf")
    assert fitted.checkpoint.digest == sentishift.load(summary["model_uri"]).checkpoint.digest


def sheet(name, frame):
    return Sheet(name, name, pd.DataFrame(frame))


@pytest.mark.parametrize(
    ("labelled", "complaint"),
    [
        ({"text": ["a"], "label": [""]}, "no row has a label yet"),
        ({"text": ["a", "b"], "label": ["pos", "meh"]}, "row 2: the sources have no class 'meh'"),
        ({"text": ["c"], "label": ["pos"]}, "row 1: this text stands in none of the targets"),
    ],
)
def test_unusable_handed_labels_are_named(labelled, complaint):
    targets = {name: TargetSheets(sheet(name, {"text": [name]})) for name in "ab"}
    with pytest.raises(sentishift.SentishiftError, match=complaint):
        ingest(
            [sheet("s", reviews("books"))],
            targets,
            FitConfig(encoder="tfidf"),
            [sheet("l", labelled)],
        )


def test_backtest_holds_each_source_out(files):
    sources = [word for name in ("books", "films", "pans") for word in ("--source", files[name])]
    result = invoke("backtest", *sources, "--encoder", "tfidf", "--preset", "fast", "--json")
    found = json.loads(result.stdout)
    assert list(found["targets"]) == ["books", "films", "pans"]
    for each in found["targets"].values():
        assert each["true_shares"] == {"negative": 0.5, "positive": 0.5}
        assert each["accuracy_error"] == abs(each["estimated_accuracy"] - each["accuracy"])
    assert found["mean_accuracy"] > 0.9
    assert "is the only source" in invoke("backtest", *sources[:2]).stderr


def test_each_target_gets_the_encoder_of_its_language_and_sources_stay_within_the_budget():
    english = pd.read_csv(ROOT / "examples" / "kitchen.csv")
    targets = {"en": sheet("en", english), "de": sheet("de", {"text": GERMAN})}
    targets = {name: TargetSheets(each) for name, each in targets.items()}
    sources = [Sheet.read(str(ROOT / "examples" / f"{name}.csv")) for name in ("books", "hotels")]
    config = FitConfig(encoder={"source_rows": 20})
    tasks = ingest(sources, targets, config).values()
    names = [config.encoders[task.sources.variant].name for task in tasks]
    assert names == [BASE_ENCODER, MULTILINGUAL_ENCODER]
    assert all(20 <= len(task.sources.texts) <= 22 for task in tasks)
    named = ingest(sources, targets, FitConfig(encoder=BASE_ENCODER))["de"]
    assert (named.sources.variant, len(named.sources.texts)) == ("usual", 80)


def test_fit_takes_the_multilingual_encoder_for_foreign_text(tiny_bert):
    encoders = {"encoder": "never/loaded", "multilingual_encoder": tiny_bert}
    model = sentishift.fit(reviews("books"), pd.DataFrame({"text": GERMAN}), **encoders)
    assert model.checkpoint.settings["encoder"]["name"] == tiny_bert
