"""The commands, as processes."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import mlflow
import numpy as np
import pandas as pd
import pytest
import requests
from support import OPINIONS, background, free_port, invoke, reviews, run, wait_for

import sentishift
from sentishift.environment import tracking_uri

NAMES = {"negative": "Très mal!", "neutral": "so/so", "positive": "[b]top"}
URI = "models:/shop-pans@champion"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_bert):
    """A run with string labels and unusual column names, whose encoder folder is then deleted."""
    folder = tmp_path_factory.mktemp("trained")
    frames = {
        domain: reviews(domain, classes=list(OPINIONS))
        .replace({"label": NAMES})
        .rename(columns={"text": "words", "label": "mood"})
        for domain in ("books", "films", "pans")
    }
    frames["books"].to_parquet(folder / "books.parquet")
    frames["films"].to_json(folder / "films.jsonl", orient="records", lines=True)
    target = frames["pans"].assign(id=[f"{row:04}" for row in range(120)])
    target.loc[5, "words"] = ""
    target.to_csv(folder / "pans.csv", index=False)
    shutil.copytree(tiny_bert, folder / "encoder")
    arguments = (
        "train --source books.parquet --source films.jsonl --target pans.csv --name shop "
        "--encoder encoder --text-column words --label-column mood --out models --json"
    )
    result = run("sentishift", *arguments.split(), cwd=folder)
    shutil.rmtree(folder / "encoder")
    summary = json.loads(result.stdout)["targets"]["pans"]
    return SimpleNamespace(folder=folder, target=target, summary=summary, log=result.stderr)


def test_train_reports_what_it_made(trained):
    summary = trained.summary
    assert {"method", "model_uri", "class_shares", "estimated_accuracy", "report"} <= summary.keys()
    assert summary["class_shares"].keys() == set(NAMES.values())
    assert sum(summary["class_shares"].values()) == pytest.approx(1)
    assert "sentishift predict models:/shop-pans/1" in trained.log
    assert "[b]top" in trained.log
    assert not (trained.folder / "mlruns").exists()


def test_every_interface_agrees_with_the_evaluate_step(trained, monkeypatch):
    def read(path):
        return pd.read_csv(path, dtype={"id": str})

    file, texts = trained.folder / "pans.csv", trained.target["words"].tolist()
    by_step = read(trained.summary["scored"])
    assert by_step["id"].tolist() == trained.target["id"].tolist()
    invoke("predict", URI, file, "-o", trained.folder / "again.csv")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri())
    pyfunc = mlflow.pyfunc.load_model(URI)
    model = sentishift.load(trained.folder / "models" / "pans")
    columns = [f"p_{name}" for name in model.classes_]
    by_python = pd.DataFrame(model.predict_proba(texts), columns=columns)
    for found in (
        read(trained.folder / "again.csv"),
        by_python.assign(prediction=model.predict(texts)),
        pyfunc.predict(texts),
        pyfunc.predict(trained.target),
    ):
        assert found["prediction"].fillna("").tolist() == by_step["prediction"].fillna("").tolist()
        np.testing.assert_allclose(found[columns], by_step[columns], atol=1e-6)
    assert by_step["prediction"].isna().tolist() == [row == 5 for row in range(120)]
    assert pyfunc.predict([]).empty

    scores = json.loads(invoke("evaluate", URI, file, "--label-column", "mood", "--json").stdout)
    assert scores == trained.summary["scores"]["whole"]
    assert scores["accuracy"] == (by_step["prediction"] == by_step["mood"]).sum() / 119


def test_every_request_form_of_mlflows_server_gets_the_same_answer(trained, monkeypatch):
    from mlflow.pyfunc.scoring_server import invocations

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri())
    pyfunc, texts = mlflow.pyfunc.load_model(URI), ["lid great", "lid awful", "lid okay"]
    records = [{"words": text} for text in texts]
    expected = sentishift.load(URI).predict_frame(texts)["p_so/so"].tolist()
    for body in (
        {"inputs": texts},
        {"inputs": {"words": texts}},
        {"instances": records},
        {"dataframe_records": records},
    ):
        answer = invocations(json.dumps(body), "application/json", pyfunc, None).response
        found = [row["p_so/so"] for row in json.loads(answer)["predictions"]]
        assert found == pytest.approx(expected)


def test_the_pyfunc_loads_offline_without_pickle_or_this_package(trained, tmp_path):
    stored = mlflow.MlflowClient(tracking_uri()).get_model_version_download_uri("shop-pans", "1")
    folder = mlflow.artifacts.download_artifacts(stored, dst_path=tmp_path / "model")
    assert not [path for path in Path(folder).rglob("*") if path.suffix in (".pkl", ".pt", ".bin")]
    script = (
        "import sys, mlflow; model = mlflow.pyfunc.load_model(sys.argv[1]);"
        "print(model.predict(['lid great'])['p_so/so'][0], sys.modules['sentishift'].__file__)"
    )
    offline = {
        "HF_HUB_OFFLINE": 1,
        "HF_HOME": tmp_path / "empty",
        "MLFLOW_ALLOW_PICKLE_DESERIALIZATION": "false",
    }
    share, code = run("python", "-c", script, folder, cwd=tmp_path, env=offline).stdout.split()
    assert code.startswith(str(folder))
    assert float(share) == pytest.approx(
        sentishift.load(URI).predict_frame("lid great")["p_so/so"][0]
    )


def test_predict_never_overwrites_its_input(trained):
    file = trained.folder / "pans.csv"
    before = file.read_bytes()
    result = invoke("predict", URI, file, "-o", trained.folder / "models" / ".." / "pans.csv")
    assert (result.exit_code, file.read_bytes()) == (1, before)
    assert "never overwritten" in result.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("targets: [pans.csv, gone.csv]", "gone.csv: no such file"),
        ("text_column: words", "no column 'words'"),
        ("sources: happy.csv", "every label is 'positive'"),
        ("targets: [pans.csv, empty.csv]", "empty.csv: the target is empty"),
        ("methd: c-cyclegan", "unknown key 'methd'"),
        ("domain_column: shop", "column 'shop'"),
        ("model: bert", "'model' is ZenML's"),
        ("steps: 500", "'steps' is ZenML's"),
        ("out: books.csv", "books.csv"),
    ],
)
def test_bad_input_stops_the_run_before_training_with_one_line(files, tmp_path, setting, cause):
    (tmp_path / "empty.csv").write_text("text\n")
    reviews("books", classes=["positive"]).to_csv(tmp_path / "happy.csv", index=False)
    lines = {"sources": "books.csv", "targets": "pans.csv", "encoder": "tfidf"}
    lines |= dict([setting.split(": ")])
    (tmp_path / "sentishift.yaml").write_text("".join(f"{k}: {v}\n" for k, v in lines.items()))
    result = run("zenml", "pipeline", "run", "mda_pipeline", cwd=tmp_path, check=False)
    output = result.stdout + result.stderr
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1]
    assert output.count(cause) == 1
    assert "Traceback" not in output
    assert "featurise" not in output


@pytest.mark.parametrize("uri", ["./mlruns", "postgresql+nodriver://me:secret@127.0.0.1/db"])
def test_an_unusable_mlflow_store_stops_the_run_before_training(files, tmp_path, uri):
    arguments = ["--source", files["books"], "--target", files["pans"], "--encoder", "tfidf"]
    env = {"MLFLOW_TRACKING_URI": uri}
    result = run("sentishift", "train", *arguments, cwd=tmp_path, env=env, check=False)
    assert result.stderr.splitlines()[-1].startswith("Error: MLflow at")
    assert not [word for word in ("Traceback", "featurise", "secret") if word in result.stderr]


def test_telemetry_is_off_once_the_pipeline_is_imported():
    script = (
        "import mda_pipeline; from zenml.config.global_config import GlobalConfiguration;"
        "from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY as off;"
        "print(GlobalConfiguration().analytics_opt_in, off.get())"
    )
    env = {"ZENML_ANALYTICS_OPT_IN": "true", "MLFLOW_DISABLE_TELEMETRY": "false"}
    assert run("python", "-c", script, env=env).stdout.split()[-2:] == ["False", "True"]


@pytest.mark.parametrize(
    ("arguments", "also"), [(["train", "--help"], "pandas"), (["inspect", "books.csv"], "sklearn")]
)
def test_help_and_inspect_import_nothing_heavy(files, tmp_path, arguments, also):
    env = {"PYTHONPROFILEIMPORTTIME": 1}
    imports = run("sentishift", *arguments, cwd=tmp_path, env=env).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in modules
    assert not modules & {"torch", "zenml", "mlflow", also}


@pytest.fixture
def mlflow_server(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = f"-m mlflow server --host 127.0.0.1 --port {port} --workers 1 --backend-store-uri"
    with background(tmp_path) as start:
        env = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        start("mlflow", [sys.executable, *command.split(), "sqlite:///server.db"], env)
        wait_for(lambda: requests.get(f"{url}/health", timeout=60).ok, "MLflow")
        yield url


def test_a_tracking_server_gets_the_model(mlflow_server, files, tmp_path):
    remote = {"MLFLOW_TRACKING_URI": mlflow_server, "SENTISHIFT_HOME": tmp_path / "home"}
    arguments = ["--source", files["books"], "--target", files["pans"], "--encoder", "tfidf"]
    run("sentishift", "train", *arguments, cwd=tmp_path, env=remote)
    arguments = ["models:/reviews-pans@champion", files["pans"], "--json"]
    assert (
        json.loads(run("sentishift", "evaluate", *arguments, env=remote).stdout)["accuracy"] > 0.9
    )
    assert list((tmp_path / "mlartifacts").rglob("sentishift.safetensors"))
    assert not (tmp_path / "home" / "mlflow.db").exists()
    assert (tmp_path / "reviews-pans-scored.csv").exists()
