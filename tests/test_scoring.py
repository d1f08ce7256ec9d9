"""Large files: read in parts, scored in parts, and compared with the training target."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import QUICK, ROOT, invoke, reviews

import scoring_pipeline
import sentishift
from sentishift.config.runs import ScoringConfig
from sentishift.data import streaming
from sentishift.data.sheet import Sheet, as_texts
from sentishift.data.streaming import Stream
from sentishift.data.writing import WRITERS, write_file
from sentishift.model import Model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    sources = [reviews("books", 400), reviews("films", 400)]
    sentishift.fit(sources, reviews("pans", 600), encoder="tfidf", method=QUICK).save(folder)
    return folder


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(streaming, "START_BYTES", 2000)
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 300)
    monkeypatch.setattr(streaming, "PARQUET_ROWS", 1)


def cells(frames):
    return [
        list(zip(map(str, frame.columns), row, strict=True))
        for frame in frames
        for row in zip(*(as_texts(column) for _, column in frame.items()), strict=True)
    ]


def score(model, folder, **changes):
    config = {"model": str(model), "input": folder / "new.csv", "output": folder / "out"}
    run = scoring_pipeline(ScoringConfig(**config | {"part_rows": 100} | changes))
    return run.steps["report_drift"].output.load()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.text('ab é,;\t"\n\r\\', max_size=12), min_size=30, max_size=80),
    st.sampled_from(["csv", "tsv", "one.csv", "jsonl", "csv.gz", "parquet"]),
)
def test_parts_hold_what_the_whole_file_does(small_blocks, tmp_path, texts, kind):
    frame = pd.DataFrame({"text": [*reviews("pans", 80)["text"], *texts, "last"]})
    frame, path = frame if "one" in kind else frame.assign(id="007"), tmp_path / f"file.{kind}"
    if kind == "parquet":
        frame.to_parquet(path)
    elif kind == "jsonl":
        lines = frame.to_json(orient="records", lines=True)
        path.write_text(lines + '{"text": "late", "stars": 5}\n')
    else:
        frame.to_csv(path, index=False, sep="\t" if kind == "tsv" else ",", lineterminator="\r\n")
    stream, whole = Stream.of(str(path)), Sheet.read(str(path)).frame
    assert cells(sheet.frame for sheet in stream.sheets(50)) == cells([whole])
    assert stream.rows == len(whole)


@pytest.mark.parametrize(
    ("ending", "is_streamed"),
    [(b"", True), ("café,1\n".encode("cp1252"), False), (b'a 5" lid,1\n', False)],
)
def test_only_a_regular_file_is_streamed(small_blocks, tmp_path, ending, is_streamed):
    path = tmp_path / "file.csv.gz"
    path.write_bytes(gzip.compress(reviews("pans").to_csv(index=False).encode() + ending))
    parts = [sheet.frame for sheet in Stream.of(str(path)).sheets(1000)]
    assert (len(parts) > 1, cells(parts)) == (is_streamed, cells([Sheet.read(str(path)).frame]))


def test_a_late_mistake_is_named_by_its_line_before_any_scoring(small_blocks, model, tmp_path):
    (tmp_path / "new.csv").write_text(reviews("pans", 200).to_csv(index=False) + "a,b,c\n")
    result = invoke("predict", model, tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert "line 202" in result.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("suffix", WRITERS)
def test_writing_in_parts_gives_the_file_that_writing_whole_does(tmp_path, suffix):
    frame = pd.DataFrame({"text": list("abcd"), "late": [None, None, "x", "y"]}, dtype=object)
    write_file([frame], whole := tmp_path / f"whole{suffix}", [])
    write_file([frame[:2], frame[2:]], parts := tmp_path / f"parts{suffix}", [])
    assert cells([Sheet.read(str(parts)).frame]) == cells([Sheet.read(str(whole)).frame])


def test_scoring_resumes_after_a_failure_and_redoes_only_what_changed(model, tmp_path, monkeypatch):
    rows = reviews("pans", 450, seed=1).assign(id=[f"{n:04}" for n in range(450)])
    rows.loc[:99, "text"] = ""
    rows.to_csv(tmp_path / "new.csv", index=False)
    working = Model.scores_and_gauge

    def failing(self, texts, stride):
        if len(texts) == 50:
            raise sentishift.SentishiftError("Out of memory.")
        return working(self, texts, stride)

    with (
        monkeypatch.context() as patch,
        pytest.raises(sentishift.SentishiftError, match="Out of memory"),
    ):
        patch.setattr(Model, "scores_and_gauge", failing)
        score(model, tmp_path, shards=2)
    assert not (tmp_path / "out" / "_drift.json").exists()

    report = score(model, tmp_path, shards=2)
    assert [report[key] for key in ("parts", "parts_reused", "rows_without_text")] == [5, 2, 100]
    assert not report["text_drift"]["has_drifted"]
    assert not report["share_drift"]["has_drifted"]
    assert json.loads((tmp_path / "out" / "_drift.json").read_text()) == report
    scored = pd.read_parquet(tmp_path / "out")
    assert scored["id"].tolist() == rows["id"].tolist()
    np.testing.assert_allclose(
        scored["p_positive"], sentishift.load(model).predict_proba(rows)[:, 1]
    )

    rows.loc[150, "text"] = "lid awful"
    rows[:300].to_csv(tmp_path / "new.csv", index=False)
    assert score(model, tmp_path)["parts_reused"] == 2
    assert len(pd.read_parquet(tmp_path / "out")) == 300


def test_drift_in_the_text_and_in_the_shares_is_found(model, tmp_path):
    rows = reviews("tents", 400, classes=["negative"] * 4 + ["positive"])
    rows.to_csv(tmp_path / "new.csv", index=False)
    report = score(model, tmp_path, format="csv")
    assert set(report["text_drift"]["rising_words"]) == {"pole", "zip", "canvas"}
    assert report["share_drift"]["has_drifted"]
    assert report["share_drift"]["changes"]["negative"] == pytest.approx(0.3, abs=0.05)

    older = score(ROOT / "tests" / "stored" / "format-1" / "tfidf", tmp_path, format="csv")
    assert (older["parts_reused"], older["text_drift"], older["training"]) == (0, None, None)


def test_the_gauges_sample_is_not_fooled_by_alternating_rows(model):
    _, gauged = sentishift.load(model).scores_and_gauge(list(reviews("pans", 1000)["text"]), 2)
    assert np.mean(gauged > np.mean([gauged.min(), gauged.max()])) == pytest.approx(0.5, abs=0.1)


def test_no_file_of_the_users_is_replaced(model, tmp_path):
    reviews("pans").to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "out").mkdir()
    (theirs := tmp_path / "out" / "part-00000.parquet").write_text("theirs")
    with pytest.raises(sentishift.SentishiftError, match="did not write"):
        score(model, tmp_path)
    with pytest.raises(sentishift.SentishiftError, match="also holds the input"):
        score(model, tmp_path, output=tmp_path)
    assert theirs.read_text() == "theirs"
