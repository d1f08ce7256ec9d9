"""The field's own file forms, and ready-made feature vectors from file to prediction."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file
from support import QUICK, reviews

import sentishift
from sentishift import SentishiftError
from sentishift.data.reading import read_file
from sentishift.data.research_formats import read_review_file, read_svmlight

BLITZER = """<reviews>
<review>
<rating>
2.0
</rating>
<title>
Tom & Jerry
</title>
<review_text>
Rated <3 by some.
<title>
</review_text>
</review>
</reviews>
"""
WEBIS = """<?xml version="1.0" encoding="utf-8"?>
<items><item><summary>Schön
</summary><rating>5.0</rating><text>A &amp; B</text></item>
<item><summary>駄作</summary><rating>1.0</rating><text/></item></items>"""
FORMS = {
    "raw.review": (BLITZER, [["Tom & Jerry\nRated <3 by some.\n<title>", "negative", "2"]]),
    "webis.review": (WEBIS, [["Schön\nA & B", "positive", "5"], ["駄作", "negative", "1"]]),
    "processed.review": (
        "a_<num>:1 :):2 #label#:positive\nb:1\n",
        [["a_<num>:1 :):2", "positive"], ["b:1", ""]],
    ),
    "rows.svmlight": (
        "# Note\n+1 qid:3 0:2 7:-.5 # why\n-1\n4:1e-3\n",
        [["0:2 7:-.5", "+1"], ["", "-1"], ["4:1e-3", ""]],
    ),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_form_reads_however_it_was_saved(tmp_path, name, encoding, newline):
    content, expected = FORMS[name]
    (tmp_path / name).write_text(content, encoding=encoding, newline=newline)
    assert read_file(tmp_path / name).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.svmlight", "1 0:1\n1 0:nan\n", "line 2: not a row of features"),
        ("a.review", "plain words\n", "line 1: not a row of features"),
        ("a.review", BLITZER[:70], "ends inside review 1"),
        ("a.review", BLITZER.replace("2.0", "9"), "review 1: the rating is '9'"),
        ("a.review", WEBIS[:-20], "not well-formed XML.*line 4"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, name, content, complaint):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(SentishiftError, match=f"{name}.*{complaint}"):
        read_file(tmp_path / name)


@given(st.sampled_from(list(FORMS)), st.integers(0, 150), st.integers(0, 20), st.binary(max_size=8))
def test_a_damaged_file_gives_rows_or_our_own_error(name, at, lost, inserted):
    content = FORMS[name][0].encode()
    reader = read_svmlight if name.endswith("svmlight") else read_review_file
    try:
        frame = reader(content[:at] + inserted + content[at + lost :], name)
    except SentishiftError as error:
        assert error.message.startswith(name)
    else:
        assert "label" in frame


def svmlight_file(path, seed):
    labels = np.arange(200) % 2
    values = np.random.default_rng(seed).normal(size=(200, 6)).round(3)
    values[:, 0] += 6 * labels - 3
    content = io.BytesIO()
    dump_svmlight_file(values, 2 * labels - 1, content)
    path.write_bytes(content.getvalue())
    return values


def test_features_reach_the_classifier_as_they_are(tmp_path):
    source, target = tmp_path / "source.svmlight", tmp_path / "target.svmlight"
    svmlight_file(source, 0)
    values = svmlight_file(target, 1)
    encoder = {"name": "features", "weighting": "none"}
    sentishift.fit(source, target, encoder=encoder, method=QUICK).save(tmp_path / "model")
    model, frame = sentishift.load(tmp_path / "model"), read_file(target)
    latents = model.encoder.encode_texts(frame["features"].tolist())
    np.testing.assert_allclose(latents.toarray(), values, atol=1e-6)
    assert (model.predict(frame) == ["negative", "positive"] * 100).mean() > 0.95
    with pytest.raises(SentishiftError, match="not a row of name:number pairs"):
        model.predict(["A review."])


def test_counts_are_weighted_and_rows_that_differ_in_a_sign_are_no_overlap():
    source = pd.DataFrame({"features": ["a:3 b:1", "a:1"], "label": [0, 1]})
    target = pd.DataFrame({"features": ["a:-1"]})
    model = sentishift.fit(source, target, encoder="features", method={"steps": 1})
    expected = np.log([4, 2]) * [1, 1 + np.log(3 / 2)]
    found = model.encoder.encode_texts(["b:1 a:3 unseen:9"]).toarray()[0]
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-6)


def test_features_are_never_taken_for_text(tmp_path):
    svmlight_file(tmp_path / "source.svmlight", 0)
    with pytest.raises(SentishiftError, match=r"holds feature vectors.*--encoder features"):
        sentishift.fit(tmp_path / "source.svmlight", reviews("pans"), encoder="tfidf")
