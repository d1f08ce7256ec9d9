"""The shipped suites, on generated files laid out like the public ones."""

import json
import lzma
from collections import Counter
from xml.sax.saxutils import escape

import mlflow
import numpy as np
import pytest
from support import ROOT, TOPICS, WORDS, foreign, reviews, run, twin_vectors, write_vectors

import mda_pipeline  # noqa: F401
from pipelines.benchmark import benchmark_pipeline
from pipelines.configured import read_config
from sentishift import SentishiftError
from sentishift.benchmark import SUITES, tasks, translation
from sentishift.benchmark.choosing import choose_tables, narrowed
from sentishift.benchmark.display import markdown
from sentishift.benchmark.planning import lay_out
from sentishift.benchmark.results import Outcome, summarise
from sentishift.benchmark.suite import Suite, Table
from sentishift.config.fitting import Encoding
from sentishift.config.runs import RunConfig
from sentishift.data.public import REVIEWS5_STEMS
from sentishift.environment import tracking_uri
from sentishift.parsing import parse, read_yaml


def suite(name):
    return parse(Suite, read_yaml(ROOT / "configs" / "benchmarks" / f"{name}.yaml"), name)


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name(f"{path.name}.xz").write_bytes(
        lzma.compress("\n".join(lines).encode(), preset=0)
    )


def rows_of(topic, count, seed):
    return [(text, label == "positive") for text, label in reviews(topic, count, seed=seed).values]


@pytest.fixture(scope="module")
def public_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    for part, count in (("train", 60), ("test", 20)):
        for stem, topic in zip(REVIEWS5_STEMS.values(), [*TOPICS, "books"], strict=True):
            rows = rows_of(topic, count, stem + part)
            if stem == "stsa_binary" and part == "train":
                rows += rows_of("tents", 20, "rt-polaritytest")[:7]  # The leak.
            lines = [f"{liked:d} {text}" for text, liked in rows]
            write(folder / "reviews5" / f"{stem}_{part}.txt", lines)
        for language in tasks.LANGUAGES:
            items = [
                f"<item><text>{escape(text)}</text><rating>{1 + 4 * liked}.0</rating></item>"
                for text, liked in rows_of("books", count, language + part)
            ]
            path = folder / "webis-cls-10" / language / "books" / f"{part}.review"
            write(path, ["<items>", *items, "</items>"])
    for product, topic in zip(tasks.PRODUCTS, TOPICS, strict=True):
        for part, stars in (("train", "12"), ("test", "45")):
            lines = [
                f"{2 * liked - 1} " + " ".join(f"{WORDS.index(word)}:1" for word in text.split())
                for text, liked in rows_of(topic, 2600, part)
            ]
            write(folder / "amazon-chen12" / f"{product}_{part}.svmlight", lines)
            lines = [
                f"<review>\n<rating>\n{stars[liked]}.0\n</rating>\n<title>\n{text}\n</title>\n</review>"
                for text, liked in rows_of(topic, 600, part)
            ]
            name = "negative" if stars == "12" else "positive"
            write(folder / "blitzer-raw" / product / f"{name}.review", lines)
    words = [f"w{number}" for number in range(200)]
    for language in ("es", "it"):
        english, other = twin_vectors(200)
        pair = folder / "word-vectors" / f"{language}-en"
        write_vectors(pair / "word2vec.en", words, english)
        write_vectors(
            pair / f"word2vec.{language}", [*words[:20], *map(foreign, words[20:])], other
        )
    dictionaries = folder / "muse-dictionaries"
    write(dictionaries / "es-en.0-5000.txt", [f"{foreign(word)} {word}" for word in words[:150]])
    write(dictionaries / "es-en.5000-6500.txt", [f"{foreign(word)} {word}" for word in words[150:]])
    write(dictionaries / "en-it.txt", [f"{word}\t{foreign(word)}" for word in words])
    return folder


@pytest.fixture(autouse=True)
def use_public_files(public_files, monkeypatch):
    monkeypatch.setenv("SENTISHIFT_DATA", str(public_files))


def quick(suite_name, table_name, targets, rows=None, **changes):
    """The shipped table, with one seed and short schedules."""
    (table,) = choose_tables(suite(suite_name), [table_name])
    values = table.model_dump() | {"targets": targets, "seeds": [0]} | changes
    values["rows"] = [row for row in values["rows"] if not rows or row["name"] in rows]
    values["headline"] = table.headline if not rows or table.headline in rows else "C-CycleGAN"
    for row in values["rows"]:
        row["method"] |= {"steps": 40, "batch_size": 32, "learning_rate": 0.02}
    finished = benchmark_pipeline(Table(**values))
    return finished, {row["name"]: row for row in finished.steps["score"].output.load()}


@pytest.mark.parametrize("name", SUITES)
def test_shipped_suites_are_valid_and_cite_the_paper_for_their_own_targets(name):
    for table in suite(name).tables:
        assert all(not row.paper or list(row.paper) == table.targets for row in table.rows)


def test_the_command_scores_the_test_file_of_the_chosen_target(tmp_path):
    arguments = "benchmark reviews5 --target Laptop --encoder tfidf --method cmd --json --out"
    result = json.loads(run("sentishift", *arguments.split(), tmp_path).stdout)
    laptop = result["targets"]["laptop"]
    assert (result["method"], laptop["rows"], laptop["whole_domain_rows"]) == ("cmd", 20, 80)
    assert result["mean_accuracy"] == laptop["accuracy"] > 0.9
    assert "| source-only " in (tmp_path / "reviews5-default-results.md").read_text()


def test_a_table_marks_and_confines_target_labels_draws_its_figures_and_resumes():
    names = [
        "Source-only, single-best",
        "MDAN, TextCNN",
        "G frozen at the identity",
        "C-CycleGAN",
        "Oracle, TextCNN",
    ]
    encoder = {"name": "word-vectors", "vectors": {"distil_from": None, "width": 64}}
    finished, rows = quick("reviews5", "table-1", ["movie1"], names, encoder=encoder)
    assert [row["uses_target_labels"] for row in rows.values()] == [True, False, False, False, True]
    assert rows["Oracle, TextCNN"]["mean_accuracy"] > 0.9
    assert rows["C-CycleGAN"]["movement"] > rows["G frozen at the identity"]["movement"] == 0
    (labels,) = finished.steps["lay_out_0"].outputs["target_labels"]
    takers = {
        name
        for name, step in finished.steps.items()
        if labels.id in {each.id for inputs in step.inputs.values() for each in inputs}
    }
    assert takers == {"trial_0_row_4_seed_0", "score"}

    client = mlflow.MlflowClient(tracking_uri())
    experiment = [client.get_experiment_by_name("benchmarks").experiment_id]
    (logged,) = client.search_runs(experiment, "run_name = 'table-1: C-CycleGAN'")
    assert logged.data.metrics["mean_accuracy"] == rows["C-CycleGAN"]["mean_accuracy"]
    (whole,) = client.search_runs(experiment, "run_name = 'table-1'")
    files = {file.path for file in client.list_artifacts(whole.info.run_id)}
    assert files == {"stages.png", "tsne.png", "table.md"}

    longer, _ = quick("reviews5", "table-1", ["movie1"], names, encoder=encoder, seeds=[0, 1])
    ran = {name for name, step in longer.steps.items() if step.status == "completed"}
    assert {name for name in ran if name.startswith(("trial", "encode", "draw"))} == {
        f"trial_0_row_{row}_seed_1" for row in (0, 2, 3)
    }


def test_a_tuned_or_sparse_encoder_serves_one_target_and_a_shared_one_gets_no_labels(tiny_bert):
    finished, rows = quick(
        "reviews5", "default", ["camera", "laptop"], ["source-only", "auto"], encoder=tiny_bert
    )
    assert {"pretrain_0", "pretrain_1"} <= finished.steps.keys()
    assert list(rows["auto"]["targets"]) == ["camera", "laptop"]
    own = lay_out("amazon", ["books", "dvd"], Encoding(encoder="features"), True)
    assert [each.corpus is each.tasks[each.group].sources for each in own] == [True, True]
    (shared,) = lay_out("reviews5", ["camera", "laptop"], Encoding(encoder="bilstm"), True)
    assert shared.corpus.classes == ["withheld"]
    texts = np.array(shared.corpus.texts + shared.rest.texts)
    for name, plan in shared.plans.items():
        assert texts[plan.source_rows].tolist() == shared.tasks[name].sources.texts
        assert texts[plan.target_rows].tolist() == shared.tasks[name].target.texts
        assert set(shared.rest.texts) & set(texts[plan.target_rows[plan.held_out]])


def test_the_leak_is_kept_only_where_a_table_says_so():
    kept, dropped = (
        lay_out("reviews5", ["movie1"], Encoding(encoder="tfidf"), drop)[0].tasks["movie1"].facts
        for drop in (False, True)
    )
    assert (kept["source_rows"], dropped["source_rows"]) == (247, 240)


def test_webis_takes_the_other_languages_of_the_same_product():
    plan = lay_out("webis", ["jp-books"], Encoding(encoder="tfidf"), False)[0].plans["jp-books"]
    assert Counter(plan.domains.tolist()) == {"en": 60, "de": 60, "fr": 60}


def test_raw_reviews_take_the_other_products_and_options_reach_both_default_encoders():
    plan = lay_out("blitzer-raw", ["dvd"], Encoding(encoder="tfidf"), False)[0].plans["dvd"]
    assert set(plan.domains) == {"books", "electronics", "kitchen"}
    default = suite("webis").tables[0]
    frozen = narrowed(default, [], None, {"tune": False}, [])
    assert (len(default.tunings), len(frozen.encoders), frozen.tunings) == (2, 2, {})
    assert narrowed(default, [], None, {"name": "tfidf"}, []).multilingual_encoder is None
    assert narrowed(default, [], None, {}, [], "best").encoder.tuning.layers is None


def test_label_shift_tasks_have_the_stated_shares_and_disjoint_parts():
    (source,), target = tasks.Tasks().of("label-shift", "books-dvd-90")
    seen, tested = (sheet.frame for sheet in target.sheets)
    assert Counter(source.frame["label"]) == {"-1": 1000, "1": 1000}
    assert Counter(seen["label"]) == {"-1": 200, "1": 1800}
    assert (tested["label"] == "1").mean() == pytest.approx(0.9, abs=0.01)
    assert not set(seen["features"]) & set(tested["features"])


@pytest.mark.parametrize(
    ("table", "targets", "rows", "figures"),
    [
        ("degrees", ["books-dvd-10", "books-dvd-90"], None, ["gain-by-shift.png"]),
        ("starts", ["books-dvd"], ["CMD††", "CMD†† from 10%"], ["start-of-w.png"]),
        ("three-classes", ["books-dvd"], ["Source-only", "CMD††", "DANN*"], []),
    ],
)
def test_label_shift_tables_run(table, targets, rows, figures):
    finished, results = quick("label-shift", table, targets, rows)
    assert list(results["CMD††"]["targets"]) == targets
    assert all(row["uses_target_labels"] == name.endswith("*") for name, row in results.items())
    assert list(finished.steps["report"].output.load()) == figures


def test_the_projection_table_tests_only_words_outside_the_training_dictionary(monkeypatch):
    monkeypatch.setattr(translation, "TRAINING_WORDS", 120)
    _, rows = quick("projection", "projection", ["es-en", "it-en"])
    for row in rows.values():
        assert [each["rows"] for each in row["targets"].values()] == [50, 80]
        assert row["mean_accuracy"] > 0.95


def test_means_deviations_best_source_and_paired_gain_by_hand():
    rows = [
        {"name": "base", "setting": "single-best"},
        {"name": "plain"},
        {"name": "ours", "gain_over": "plain", "uncorrected_name": "half", "paper": {"t": 80}},
    ]
    table = Table(
        name="n",
        title="Title",
        data="amazon",
        targets=["t"],
        seeds=[0, 1],
        rows=rows,
        headline="ours",
    )
    # The first row of the target is not a test row.
    hits = [
        {"a": "11000", "b": "01100"},
        {"model": "01100"},
        {"model": "01110", "uncorrected": "00000"},
        {"a": "11000", "b": "01000"},
        {"model": "01100"},
        {"model": "01111", "uncorrected": "00001"},
    ]
    trials = [
        {"t": Outcome({k: np.array([*v]) == "1" for k, v in each.items()}, np.arange(5) > 0, {})}
        for each in hits
    ]
    results = summarise(table, trials)
    assert [row["mean_accuracy"] for row in results] == [0.375, 0.5, 0.125, 0.875]
    from_rows, from_seeds = np.var([0, 0, 1, 0.5]) / 4, np.var([0.25, 0.5], ddof=1) / 2
    margin = 1.96 * (from_rows + from_seeds) ** 0.5
    assert results[3]["gain"]["test"] == pytest.approx({"mean": 0.375, "margin": margin})
    lines = [" ".join(line.split()) for line in markdown(table, results).splitlines()]
    assert {"| ours | 87.5 ± 17.7 | 87.5 ± 17.7 |", "| *paper* | 80.0 | 80.0 |"} <= set(lines)
    assert lines[4].startswith("| base ‡")


def test_options_narrow_a_table_or_name_the_choices():
    webis = suite("webis").tables[1]
    chosen = narrowed(webis, ["de", "fr/books"], "c-cyclegan", {"name": "bilstm"}, [4])
    assert chosen.targets == ["de-books", "de-dvd", "de-music", "fr-books"]
    assert [row.name for row in chosen.rows] == ["Source-only, combined", "C-CycleGAN"]
    assert (chosen.seeds, chosen.encoder.vectors.language_of("jp")) == ([4], "jp")
    with pytest.raises(SentishiftError, match=r"no 'es'\. Choose from de-books"):
        narrowed(webis, ["es"], None, {}, [])
    with pytest.raises(SentishiftError, match="'magic' is not a method"):
        narrowed(webis, [], "magic", {}, [])
    with pytest.raises(SentishiftError, match="Choose from default, table-4, table-4-bilstm"):
        choose_tables(suite("webis"), ["table-9"])


def test_the_paper_exact_config_is_the_one_that_is_reported():
    shipped = read_config(RunConfig, ROOT / "configs" / "c-cyclegan-paper.yaml")
    (table,) = choose_tables(suite("reviews5"), ["paper-exact"])
    assert shipped.encoder.model_dump() == table.encoder.model_dump()
    assert shipped.method.model_dump() == table.row(table.headline).method.model_dump()
