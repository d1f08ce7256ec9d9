"""The accuracy of what a user would pick instead, on the splits of a suite's default table."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import skada
import transformers
from encoded import Task, arguments, measured
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ShuffleSplit

from sentishift.data.records import Latents
from sentishift.data.sampling import rows_within_budget

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MOVIES = ("movie1", "movie2", "dvd")
SKADA_WIDTH = 300
SKADA = {
    "CORAL": skada.CORAL,
    "subspace alignment": partial(skada.SubspaceAlignment, n_components=100, random_state=0),
    "discriminator reweighting": skada.DiscriminatorReweight,
}

Rows = NDArray[np.int64]


def logistic_regression(latents: Latents, labels: Rows) -> LogisticRegression:
    """With the penalty that suits held-out source rows best."""
    split = ShuffleSplit(1, test_size=0.2, random_state=0)
    search = GridSearchCV(LogisticRegression(max_iter=300), {"C": [1, 3, 10, 30]}, cv=split)
    return search.fit(latents, labels).best_estimator_


def on_frozen_latents(task: Task, scored: Rows, _: Namespace) -> dict[str, Rows]:
    ours, theirs, labels = task.source_latents, task.target_latents, task.sources.labels
    plain = logistic_regression(ours, labels)
    predictions = {"frozen encoder + logistic regression": plain.predict(theirs[scored])}
    if sparse.issparse(ours):  # skada takes dense rows only.
        reduction = TruncatedSVD(SKADA_WIDTH, random_state=0).fit(ours)
        ours, theirs = reduction.transform(ours), reduction.transform(theirs)
    seen = theirs[~task.target.held_out]
    hidden = np.full(len(seen), -1)
    for name, method in SKADA.items():
        estimator = LogisticRegression(C=plain.C, max_iter=300).set_fit_request(sample_weight=True)
        model = method(estimator).fit(
            np.vstack([ours, seen]),
            np.append(labels, hidden),
            sample_domain=np.append(np.ones_like(labels), hidden),
        )
        predictions[f"skada: {name}"] = model.predict(
            theirs[scored], sample_domain=np.full(len(scored), -1)
        )
    return predictions


def off_the_shelf(task: Task, scored: Rows, _: Namespace) -> dict[str, Rows]:
    """For English text, but not for movies, since it was trained on one of those sets."""
    if task.name in MOVIES or task.table.data in ("amazon", "webis"):
        return {}
    model = transformers.pipeline("text-classification", SST2)
    answers = model([task.target.texts[row] for row in scored], truncation=True)
    return {"SST-2 model": np.array([each["label"] == "POSITIVE" for each in answers], np.int64)}


def fine_tuned(task: Task, scored: Rows, given: Namespace) -> dict[str, Rows]:
    """One epoch of `Trainer`, on rows drawn as ours are."""
    ours = task.tokenizer.settings
    if ours["kind"] != "transformer":
        return {}
    model, budget = given.model or ours["name"], given.rows
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)

    def examples(texts: list[str], labels: Rows, rows: Rows) -> Any:
        return [
            {**tokenizer(ours["prefix"] + texts[row], truncation=True), "label": int(labels[row])}
            for row in rows
        ]

    rows = rows_within_budget(task.sources.domains, budget, np.random.default_rng(0))
    transformers.set_seed(0)
    with TemporaryDirectory() as scratch:
        trainer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(model),
            transformers.TrainingArguments(
                scratch,
                num_train_epochs=1,
                per_device_train_batch_size=16,
                train_sampling_strategy="group_by_length",
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
            ),
            train_dataset=examples(task.sources.texts, task.sources.labels, rows),
            processing_class=tokenizer,
        )
        trainer.train()
        # Length grouping would also shuffle the rows that are scored.
        trainer.args.train_sampling_strategy = "sequential"
        logits = trainer.predict(examples(task.target.texts, 0 * task.labels, scored)).predictions
    return {f"Trainer, {model}, {budget} rows": np.argmax(logits, axis=1)}


PEERS: dict[str, Callable[[Task, Rows, Namespace], dict[str, Rows]]] = {
    "frozen": on_frozen_latents,
    "sst-2": off_the_shelf,
    "fine-tuning": fine_tuned,
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peer", choices=PEERS, action="append")
    parser.add_argument("--model", help="To fine-tune. By default, our own encoder.")
    parser.add_argument("--rows", type=int, default=10_000, help="To fine-tune on.")
    parser.add_argument("--every", type=int, default=1, help="Score only every so-manyth row.")
    given = parser.parse_args()

    def measure(task: Task) -> list[dict[str, Any]]:
        tested = task.target.held_out
        scored = np.flatnonzero(tested if tested.any() else ~tested)[:: given.every]
        return [{"peer": None, "accuracy": None}] + [
            {"peer": name, "accuracy": 100 * np.mean(predicted == task.labels[scored])}
            for peer in given.peer or PEERS
            for name, predicted in PEERS[peer](task, scored, given).items()
        ]

    table = measured(given, True, measure).pivot_table("accuracy", "peer", "target", sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
