"""A registered model, as services use it."""

import json
import logging
import os
import subprocess
import sys
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import mlflow
import numpy as np
import pandas as pd
import pytest
import requests
from servers import INSTALLED, TOOLS, answers
from support import background, free_port, reviews, run

import sentishift

URI = "models:/served-pans@champion"
CLIENTS, SECONDS = 16, 60
TEXTS = [*reviews("tents", 30)["text"], "", None, "Très bien 👍"]


@pytest.fixture(scope="module")
def served(services, tmp_path_factory):
    """With a student, which answers some texts, and a real encoder, which answers the others."""
    folder = tmp_path_factory.mktemp("served")
    for domain in ("books", "pans"):
        reviews(domain, 600).to_csv(folder / f"{domain}.csv", index=False)
    env = {key: each for key, each in services.env.items() if not key.startswith("ZENML_STORE")}
    arguments = "train --source books.csv --target pans.csv --preset fast --name served"
    run("sentishift", *arguments.split(), cwd=folder, env=env)
    with pytest.MonkeyPatch.context() as patch, background(folder) as start:
        patch.setenv("MLFLOW_TRACKING_URI", env["MLFLOW_TRACKING_URI"])
        patch.setenv("PATH", os.path.dirname(sys.executable), os.pathsep)  # noqa: PTH120
        url = f"http://127.0.0.1:{(port := free_port())}"
        start("model", f"mlflow models serve -m {URI} -p {port} --env-manager local".split())
        answers(f"{url}/ping")
        expected = sentishift.load(URI).predict_frame(TEXTS)
        yield SimpleNamespace(url=f"{url}/invocations", expected=expected)


def assert_same(found, expected):
    assert found["prediction"].fillna("").tolist() == expected["prediction"].fillna("").tolist()
    np.testing.assert_allclose(found["p_positive"].astype(float), expected["p_positive"], atol=1e-5)


def ask(session, url, texts):
    response = session.post(url, json={"inputs": texts}, timeout=60)
    assert response.status_code == 200, response.text
    return pd.DataFrame(json.loads(response.text, parse_constant=pytest.fail)["predictions"])


def test_the_server_answers_as_the_library_does(served):
    assert_same(ask(requests, served.url, TEXTS), served.expected)
    assert ask(requests, served.url, []).empty


def test_it_holds_many_clients_for_a_minute(served):
    def client(number):
        random, count, end = np.random.default_rng(number), 0, time.monotonic() + SECONDS
        with requests.Session() as session:
            while time.monotonic() < end:
                rows = random.integers(len(TEXTS), size=random.integers(1, 6))
                found = ask(session, served.url, [TEXTS[row] for row in rows])
                assert_same(found, served.expected.iloc[rows])
                count += 1
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        counts = list(pool.map(client, range(CLIENTS)))
    print(f"{sum(counts)} requests")
    assert min(counts) > 1


@pytest.mark.parametrize(
    "body",
    [
        '{"inputs": ["cut',
        "[]",
        "{}",
        '{"foo": "bar"}',
        '{"inputs": [1, 2]}',
        '{"inputs": [["a", "b"], ["c"]]}',
        '{"dataframe_records": [{"a": "x", "b": "y"}]}',
        '{"dataframe_split": {"data": 5}}',
    ],
)
def test_a_malformed_request_gets_a_4xx(served, body):
    response = requests.post(served.url, body, headers={"Content-Type": "application/json"})
    assert 400 <= response.status_code < 500, response.text


def test_spark_answers_as_the_library_does(served, monkeypatch):
    from pyspark.sql import SparkSession

    if (TOOLS / "java").exists():
        monkeypatch.setenv("JAVA_HOME", str((TOOLS / "java").resolve().parents[1]))
    logging.getLogger("py4j").setLevel(logging.WARNING)  # It logs at exit, to a closed stream.
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    with (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", False)
        .getOrCreate() as spark
    ):
        rows = spark.createDataFrame(list(enumerate(TEXTS)), "id int, text string").repartition(3)
        scored = rows.withColumn("scores", mlflow.pyfunc.spark_udf(spark, URI)("text"))
        found = [row.asDict() for row in scored.orderBy("id").select("scores.*").collect()]
    assert_same(pd.DataFrame(found), served.expected)


def test_the_pyfunc_runs_in_an_environment_of_its_own_requirements(served, tmp_path):
    folder = mlflow.artifacts.download_artifacts(URI, dst_path=tmp_path / "model")
    venv.create(INSTALLED / "pyfunc", clear=True, with_pip=True)
    python = INSTALLED / "pyfunc" / "bin" / "python"
    install = [python, "-m", "pip", "install", "-q", "--no-compile", "-r", "requirements.txt"]
    subprocess.run(install, cwd=folder, check=True)
    script = (
        "import json, sys, mlflow, pandas as pd; model = mlflow.pyfunc.load_model(sys.argv[1]);"
        "texts = json.loads(sys.argv[2]); frame = pd.DataFrame({'id': 1, 'text': texts});"
        "inputs = [texts, frame['text'], frame, [], frame['text'][:0], frame[:0], None];"
        "print(json.dumps([model.predict(each).to_dict('list') for each in inputs]))"
    )
    offline = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path, "PYTHONPATH": ""}
    output = run(python, "-c", script, folder, json.dumps(TEXTS), cwd=tmp_path, env=offline).stdout
    found = list(map(pd.DataFrame, json.loads(output)))
    for each in found[:3]:
        assert_same(each, served.expected)
    assert [each["prediction"].tolist() for each in found[3:]] == [[], [], [], [None]]
