import json

import numpy as np
import pandas as pd
import pytest
from support import OPINIONS, QUICK, ROOT, reviews, run

import sentishift
from sentishift.methods import METHODS

SOURCES = [reviews("books"), reviews("films")]
TARGET = reviews("pans")


def fit(target=TARGET, sources=SOURCES, encoder="tfidf", method="source-only", **settings):
    return sentishift.fit(
        sources, target, encoder=encoder, method=QUICK | {"name": method}, **settings
    )


@pytest.fixture(scope="module")
def model():
    return fit()


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.parametrize("encoder", ["tfidf", "transformer"])
def test_target_labels_change_nothing_and_the_seed_decides_the_model(tiny_bert, encoder, method):
    settings = {"encoder": tiny_bert if encoder == "transformer" else encoder, "method": method}
    scrambled = TARGET.assign(label=np.random.default_rng(0).permutation(TARGET["label"]))
    first, *others = (fit(target, **settings) for target in (TARGET, scrambled, TARGET[["text"]]))
    for other in others:
        assert other.checkpoint.digest == first.checkpoint.digest
        assert np.array_equal(other.predict_proba(TARGET), first.predict_proba(TARGET))
    assert fit(seed=1, **settings).checkpoint.digest != first.checkpoint.digest


def test_tuning_teaches_the_encoder_and_no_tune_leaves_it_alone(tiny_bert):
    from safetensors.numpy import load_file

    key = "encoder.layer.0.output.dense.weight"
    original = load_file(f"{tiny_bert}/model.safetensors")[key]
    tuned = fit(encoder={"name": tiny_bert, "tuning": {"learning_rate": 3e-3, "epochs": 10}})
    frozen = fit(encoder={"name": tiny_bert, "tune": False})
    assert np.array_equal(frozen.checkpoint.tensors[f"encoder/network/{key}"], original)
    assert not np.array_equal(tuned.checkpoint.tensors[f"encoder/network/{key}"], original)
    assert (tuned.predict(TARGET) == TARGET["label"]).mean() > 0.95


def test_only_the_top_layers_are_tuned_and_within_the_budget_of_tokens(tiny_bert):
    def tensors(**encoder):
        return fit(encoder={"name": tiny_bert, **encoder}).checkpoint.part("encoder").tensors

    frozen, top = tensors(tune=False), tensors(tuning={"layers": 1})
    changed = {name for name in frozen if not np.array_equal(frozen[name], top[name])}
    assert {name.split(".")[2] for name in changed} == {"1"}
    brief = tensors(tuning={"layers": 1, "tokens": 400})
    moved = [np.abs(each[min(changed)] - frozen[min(changed)]).max() for each in (brief, top)]
    assert moved[0] < moved[1]
    skipped = tensors(tuning={"tokens": 400, "least_rows": 100})
    assert np.array_equal(skipped[min(changed)], frozen[min(changed)])


def test_three_classes():
    target = reviews("pans", classes=list(OPINIONS))
    model = fit(target, {"books": reviews("books", 300, classes=list(OPINIONS))}, method="auto")
    assert model.classes_.tolist() == ["negative", "neutral", "positive"]
    assert (model.predict(target) == target["label"]).mean() > 0.95


def test_every_kind_of_input_gives_the_same_answer(model):
    texts = ["great lid", None, "awful lid", " "]
    frame = pd.DataFrame({"id": range(4), "Review": texts}, index=[9, 9, 2, 1])
    plain = [texts, iter(texts), np.array(texts), np.array(texts)[:, None], frame["Review"]]
    tables = [frame, frame[["Review"]], frame.to_dict("list"), frame.to_dict("records")]
    for given in plain + tables:
        assert model.predict(given).tolist() == ["positive", None, "negative", None]
    assert model.predict("great lid").tolist() == ["positive"]
    assert model.predict_frame(frame).index.tolist() == [9, 9, 2, 1]
    assert np.isnan(model.predict_proba(texts)[1]).all()
    assert model.predict_proba([]).shape == model.predict_proba(pd.DataFrame()).shape == (0, 2)


def test_a_saved_model_loads_the_same(model, tmp_path):
    model.save(tmp_path)
    assert np.array_equal(
        sentishift.load(tmp_path).predict_proba(TARGET), model.predict_proba(TARGET)
    )


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_model_of_each_format_still_opens(version):
    folder = ROOT / "tests" / "stored" / f"format-{version}"
    expected = json.loads((folder / "expected.json").read_text())
    for name, probabilities in expected["probabilities"].items():
        found = sentishift.load(folder / name).predict_proba(expected["texts"])
        np.testing.assert_allclose(found, probabilities, atol=1e-4)
        if shares := expected.get("shares"):
            found = sentishift.load(folder / name).shares(reviews("pans", 150, list(OPINIONS)))
            assert found["class_shares"] == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize(
    ("file", "damage", "complaint"),
    [
        ("sentishift.json", lambda b: b.replace(b'version": 4', b'version": 99'), "version 99"),
        ("sentishift.json", lambda b: b.replace(b"negative", b"positive"), "damaged"),
        ("sentishift.json", lambda b: b[:20], "damaged"),
        ("sentishift.safetensors", lambda b: b[:-10], "damaged"),
        ("sentishift.safetensors", lambda b: b[:-3] + b"xyz", "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(model, tmp_path, file, damage, complaint):
    model.save(tmp_path)
    (tmp_path / file).write_bytes(damage((tmp_path / file).read_bytes()))
    with pytest.raises(sentishift.SentishiftError, match=f"{tmp_path.name}.*{complaint}"):
        sentishift.load(tmp_path)


def test_fit_refuses_an_unknown_setting():
    with pytest.raises(sentishift.SentishiftError, match="unknown key 'sed'"):
        fit(sed=1)


def test_fit_imports_neither_zenml_nor_mlflow(files):
    script = (
        "import sys, sentishift; sentishift.fit(*sys.argv[1:], encoder='tfidf');"
        "print({'zenml', 'mlflow'} & sys.modules.keys())"
    )
    assert run("python", "-c", script, files["books"], files["pans"]).stdout.strip() == "set()"


@pytest.mark.parametrize("as_mapping", [False, True])
def test_sources_with_one_file_name_stay_two_domains(tmp_path, as_mapping):
    paths = {topic: tmp_path / topic / "train.csv" for topic in ("books", "films")}
    for topic, path in paths.items():
        path.parent.mkdir()
        reviews(topic).to_csv(path, index=False)
    sources = paths if as_mapping else list(paths.values())
    model = sentishift.fit(sources, TARGET, encoder="tfidf", method={"name": "moe", "steps": 2})
    assert len(model.checkpoint.part("classifier").tensors["member0/head/gate_centres"]) == 2
