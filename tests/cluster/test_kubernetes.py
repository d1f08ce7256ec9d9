"""One schedule's life: two runs of its CronJob, and then a scoring run with its champion."""

import base64
import io
import json
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from support import QUICK, ROOT, reviews, run, wait_for

import sentishift

GPU_STEPS = {"pretrain", "encode_sources", "encode_targets", "train"}


def upload(cluster, path, domain, rows=200):
    cluster.files.pipe(f"sentishift/{path}", reviews(domain, rows).to_csv(index=False).encode())


def command(cluster, *arguments, **options):
    return run("sentishift", *arguments, env=cluster.env, **options)


def models(cluster):
    listed = json.loads(command(cluster, "models", "list", "--name=reviews", "--json").stdout)[
        "models"
    ]
    return {each["name"]: each["champion"] for each in listed}


def finished_runs(cluster):
    failed = [job.metadata.name for job in cluster.jobs() if job.status.failed]
    logs = [
        log[-3000:] for pod, log in cluster.node.logs().items() if pod.startswith(tuple(failed))
    ]
    assert not failed, logs
    return sum(is_run(job) and bool(job.status.succeeded) for job in cluster.jobs())


def is_run(job_or_pod):
    return "step_name" not in job_or_pod.metadata.labels


@pytest.fixture(scope="module")
def story(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("submitter")
    for path in ("labelled/books.csv", "labelled/films.csv", "targets/pans.csv"):
        upload(cluster, path, path.split("/")[1].removesuffix(".csv"))
    config = yaml.safe_load((ROOT / "configs" / "cluster.yaml").read_text())
    tuning = {"learning_rate": 0.003}
    config |= {"shards": 2, "encoder": {"name": "/encoder", "tuning": tuning}, "method": QUICK}
    (folder / "sentishift.yaml").write_text(yaml.safe_dump(config))

    outputs = [command(cluster, "schedule", "--cron", "0 3 1 1 *", cwd=folder)]
    outputs += [command(cluster, "schedule", "--cron", "61 * * * *", cwd=folder, check=False)]
    after_refusal = cluster.cron_jobs()
    outputs += [command(cluster, "schedule", "--cron", "* * * * *", "--json", cwd=folder)]
    cron_jobs, secrets = cluster.cron_jobs(), cluster.secrets()

    def has_read_the_data():
        finished_runs(cluster)
        return any("featurise" in name for name in cluster.node.pods)

    wait_for(has_read_the_data, "the first run", 600)
    upload(cluster, "targets/tents.csv", "tents")
    wait_for(lambda: finished_runs(cluster) >= 1, "the first run's end", 1500)
    first = models(cluster)
    wait_for(lambda: finished_runs(cluster) >= 2, "the second run's end", 1500)
    jobs, pods = cluster.jobs(), dict(cluster.node.pods)
    command(cluster, "schedule", "--remove", "reviews")
    return SimpleNamespace(**locals())


def test_scheduling_again_leaves_one_cron_job_and_a_bad_cron_leaves_the_old_one(story):
    assert [each.spec.schedule for each in story.after_refusal] == ["0 3 1 1 *"]
    assert story.outputs[1].returncode == 1
    assert "Traceback" not in story.outputs[1].stderr
    (cron_job,) = story.cron_jobs
    assert (cron_job.spec.schedule, cron_job.spec.concurrency_policy) == ("* * * * *", "Forbid")
    (listed,) = json.loads(story.outputs[2].stdout)["schedules"]
    assert (listed["name"], listed["cron_job"]) == ("reviews", cron_job.metadata.name)


def test_removing_it_leaves_nothing_behind(story, cluster):
    assert len(story.secrets) == 1
    wait_for(lambda: all(job.status.succeeded for job in cluster.jobs()), "the Jobs to go")
    assert cluster.cron_jobs() == cluster.secrets() == []
    assert json.loads(command(cluster, "schedule", "--list", "--json").stdout)["schedules"] == []


def test_a_domain_added_between_runs_gets_its_model_and_the_other_none(story, cluster):
    assert story.first == {"reviews-pans": 1}
    assert models(cluster) == {"reviews-pans": 1, "reviews-tents": 1}
    shown = json.loads(command(cluster, "models", "show", "reviews-pans", "--json").stdout)
    assert len(shown["versions"]) == 1
    script = "import sys, zenml.client as z; print(z.Client().get_pipeline_run(sys.argv[1]).status)"
    lineage = run("python", "-c", script, shown["lineage"]["zenml_run_id"], env=cluster.env)
    assert "completed" in lineage.stdout.lower()


def test_runs_never_overlap_and_shards_do(story, cluster):
    def spans(is_wanted):
        return sorted(
            cluster.node.spans[name] for name, pod in story.pods.items() if is_wanted(pod)
        )

    assert len(runs := spans(is_run)) >= 2
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(runs))
    first, second, *_ = spans(lambda pod: "-ingest-" in pod.metadata.name)
    assert second[0] < first[1]


def test_exactly_the_heavy_steps_ask_for_a_gpu(story):
    with_gpu = {
        (job.metadata.labels["step_name"][:-2], container.image[-4:])
        for job in story.jobs
        for container in job.spec.template.spec.containers
        if (container.resources.limits or {}).get("nvidia.com/gpu") == "1"
    }
    assert with_gpu == {(step, "cuda") for step in GPU_STEPS}


def test_no_secret_stands_in_a_manifest_or_a_log_and_no_code_is_uploaded(story, cluster):
    token = base64.b64decode(*story.secrets[0].data.values()).decode()
    hidden = [token, cluster.env["AWS_SECRET_ACCESS_KEY"], cluster.env["ZENML_STORE_API_KEY"]]
    stored = cluster.files.find("sentishift/zenml")
    public = [
        *map(repr, [*story.cron_jobs, *story.jobs, *story.pods.values()]),
        *cluster.node.logs().values(),
        *(each.stdout + each.stderr for each in story.outputs),
        *(cluster.files.cat(path).decode() for path in stored if path.endswith(".log")),
    ]
    # Every signed token starts so, also those that ZenML makes for one run.
    assert not [each for each in [*hidden, "eyJhbGci"] if any(each in text for text in public)]
    assert not [path for path in stored if "code_uploads" in path or path.endswith(".tar.gz")]


def test_the_scoring_pipeline_runs_its_shards_on_the_cluster(story, cluster, monkeypatch):
    upload(cluster, "new/pans.csv", "pans", 500)
    config = {"model": "models:/reviews-pans@champion", "shards": 2, "part_rows": 200}
    config |= {"input": "s3://sentishift/new/pans.csv", "output": "s3://sentishift/scored"}
    config |= {"cluster": story.config["cluster"]}
    (story.folder / "scoring.yaml").write_text(yaml.safe_dump(config))
    run("zenml", "pipeline", "run", "scoring_pipeline", cwd=story.folder, env=cluster.env)

    parts = sorted(cluster.files.glob("sentishift/scored/part-*"))
    scored = pd.concat(pd.read_parquet(io.BytesIO(cluster.files.cat(each))) for each in parts)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", cluster.env["MLFLOW_TRACKING_URI"])
    rows = reviews("pans", 500)
    expected = sentishift.load(config["model"]).predict_frame(rows)
    np.testing.assert_allclose(scored["p_positive"], expected["p_positive"], atol=1e-6)
    assert np.mean(expected["prediction"] == rows["label"]) > 0.9
    assert json.loads(cluster.files.cat("sentishift/scored/_drift.json"))["parts"] == 3
    first, second = (
        span
        for name, span in cluster.node.spans.items()
        if "-score-" in name and "operator" in name
    )
    assert second[0] < first[1]
