"""Results as tables in a terminal."""

import shlex
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from sentishift.environment import tracking_uri, without_credentials
from sentishift.report.wording import NO_NEUTRAL, has_no_neutral, with_interval

CONTROLS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def _print(header: list[str], rows: list[list[str]], notes: list[str], stderr: bool) -> None:
    """Users' names and labels come out as they are, not as markup or escape codes."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    # Names are there to be copied, but one that fills the screen would be cut.
    table.columns[0].no_wrap = all(len(row[0]) <= console.width // 2 for row in rows)
    for row in rows:
        table.add_row(*(cell.translate(CONTROLS) for cell in row))
    console.print(table)
    console.print("\n".join(notes).translate(CONTROLS), soft_wrap=True)


def print_summary(targets: dict[str, dict[str, Any]]) -> None:
    """The close of a run: what was made, and what to type next."""
    rows = [[name, _shares(target), _accuracy(target)] for name, target in targets.items()]
    notes = [f"{name}: {note}" for name, target in targets.items() for note in _notes(target)]
    first, store = next(iter(targets.values())), without_credentials(tracking_uri())
    is_served = store.startswith("http")
    browse = (
        f"Browse {store}" if is_served else f"mlflow ui --backend-store-uri {shlex.quote(store)}"
    )
    predict = f"sentishift predict {shlex.quote(first['model_uri'])} FILE -o scored.csv"
    notes += ["", f"Report: {first['report']}", "Next:", f"  {predict}", f"  {browse}"]
    _print(["Target", "Class shares (90% interval)", "Accuracy"], rows, notes, stderr=True)


def print_shares(result: dict[str, Any], by: str | None) -> None:
    parts = [*result.get("groups", {}).items(), ("all rows", result)]
    rows = [
        [name or "(empty)", f"{part['rows']:,}", _shares(part), part["verdict"]["level"]]
        for name, part in parts
    ]
    doubted = [
        f"{name}: {_verdict(part)}"
        for name, part in parts[:-1]
        if part["verdict"]["level"] == "untrusted"
    ]
    notes = [
        *doubted,
        _verdict(result),
        *([NO_NEUTRAL] if has_no_neutral(result["class_shares"]) else []),
    ]
    _print([by or "", "Rows", "Class shares (90% interval)", "Verdict"], rows, notes, stderr=False)


def print_backtest(result: dict[str, Any], stderr: bool) -> None:
    rows = [
        [
            name,
            f"{each['accuracy']:.1%}",
            f"{100 * each['gain']:+.1f}",
            with_interval(each["estimated_accuracy"], each["estimated_accuracy_interval"]),
            f"{100 * each['accuracy_error']:.1f}{'' if each['accuracy_is_covered'] else ' *'}",
            f"{100 * each['share_error']:.1f}{'' if each['shares_are_covered'] else ' *'}",
        ]
        for name, each in result["targets"].items()
    ]
    errors = (f"{100 * result[f'mean_{kind}_error']:.1f}" for kind in ("accuracy", "share"))
    gain = f"{100 * result['mean_gain']:+.1f}"
    rows.append(["mean", f"{result['mean_accuracy']:.1%}", gain, "", *errors])
    notes = [
        "The gain is over source-only. It and the errors are in points.",
        "* marks a truth outside its 90% interval.",
    ]
    header = ["Held out", "Accuracy", "Gain", "Estimated", "Its error", "Shares' error"]
    _print(header, rows, notes, stderr)


def print_models(models: list[dict[str, Any]]) -> None:
    keys = ("name", "target", "language", "champion", "challenger")
    rows = [[*(str(each[key] or "") for key in keys), _estimate(each)] for each in models]
    header = [*map(str.title, keys), "Estimated accuracy"]
    _print(header, rows, [] if models else ["No model matches."], stderr=False)


def print_versions(versions: list[dict[str, Any]], shown: dict[str, Any]) -> None:
    rows = [
        [
            " ".join([str(each["version"]), *each["aliases"]]),
            each["created"][:16].replace("T", " "),
            _estimate(each),
            ". ".join(filter(None, [each["decision"], each["reason"]])),
        ]
        for each in versions
    ]
    facts = {key: shown[key] for key in ("target", "language")} | shown["lineage"]
    notes = [shown["uri"], *(f"  {key}: {value}" for key, value in facts.items() if value)]
    _print(["Version", "Created (UTC)", "Estimate", "Decision"], rows, notes, stderr=False)


def print_schedules(schedules: list[dict[str, Any]]) -> None:
    rows = [[str(value) for value in each.values()] for each in schedules]
    notes = [] if schedules else ["There is no schedule."]
    _print(["Name", "Cron", "Active", "CronJob"], rows, notes, stderr=False)


def print_scoring(report: dict[str, Any]) -> None:
    training, text = report["training"], report["text_drift"]
    rows, notes = [], [f"Scored {report['rows']:,} rows with {report['model']}: {report['output']}"]
    if training:
        rows = [["Training target", _shares(training)], ["These rows", _shares(report)]]
        moved = "have" if report["share_drift"]["has_drifted"] else "have not clearly"
        notes += [_verdict(report), f"The class shares {moved} drifted."]
    if text:
        moved = "has" if text["has_drifted"] else "has not clearly"
        notes += [f"The text {moved} drifted (distance {text['distance']:.2f})."]
        notes += (
            [f"More common now: {', '.join(words)}."] if (words := text["rising_words"]) else []
        )
    _print(["", "Class shares (90% interval)"], rows, notes, stderr=True)


def _estimate(version: dict[str, Any]) -> str:
    return "" if version["estimated_accuracy"] is None else f"{version['estimated_accuracy']:.1%}"


def _shares(found: dict[str, Any]) -> str:
    return "\n".join(
        f"{with_interval(share, found['class_share_intervals'][name])} {name}"
        for name, share in found["class_shares"].items()
    )


def _accuracy(target: dict[str, Any]) -> str:
    estimate = with_interval(target["estimated_accuracy"], target["estimated_accuracy_interval"])
    scores = {"on its labels": target["scores"]["whole"], "on its test": target["scores"]["test"]}
    measured = [f"{each['accuracy']:.1%} {rows}" for rows, each in scores.items() if each["rows"]]
    return "\n".join([f"{estimate} estimated", *measured])


def _verdict(found: dict[str, Any]) -> str:
    return " ".join([f"{found['verdict']['headline']}.", *found["verdict"]["reasons"]])


def _notes(target: dict[str, Any]) -> Iterator[str]:
    data, scores, promotion = target["data"], target["scores"]["whole"], target["promotion"]
    yield _verdict(target)
    age = "new" if target["is_new_version"] else "unchanged"
    rank = "champion" if target["is_champion"] else "not champion"
    yield f"{target['model_uri']} ({age}, {rank}) uses {target['chosen']}."
    if promotion["decision"] and (target["is_new_version"] or not target["is_champion"]):
        yield f"{promotion['decision']}. {promotion['reason']}"
    yield (
        f"{data['target_rows']:,} rows. Learnt from {data['source_rows']:,} source rows; "
        f"dropped {data['source_rows_overlapping']:,} that also stand in the target."
    )
    if data["source_rows_over_budget"]:
        yield f"left out {data['source_rows_over_budget']:,} source rows past encoder.source_rows."
    if data["target_labels_handed_over"]:
        yield f"also learnt from {data['target_labels_handed_over']:,} of its own labelled rows."
    if data["source_rows_skipped"] or data["target_rows_skipped"]:
        yield (
            f"skipped {data['source_rows_skipped']:,} source rows without text or label, or with "
            f"a middle rating, "
            f"and {data['target_rows_skipped']:,} target rows without text."
        )
    if scores["unknown_labels"]:
        yield unknown_labels_note(scores)
    if target["folder"]:
        yield f"model written to {target['folder']}"


def unknown_labels_note(scores: dict[str, Any]) -> str:
    labels = ", ".join(repr(label[:30]) for label in scores["unknown_labels"])
    return (
        f"{scores['rows_with_unknown_label']:,} rows are not scored, since the model has no "
        f"class for their labels ({labels})."
    )
