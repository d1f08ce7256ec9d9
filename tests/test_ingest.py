import dataclasses

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reviews

from sentishift import SentishiftError
from sentishift.config.data import Columns, TargetFile
from sentishift.data.ingest import TargetSheets, make_tasks, read_targets
from sentishift.data.labels import match_classes, source_classes
from sentishift.data.overlap import normalise
from sentishift.data.records import Target
from sentishift.data.sheet import Sheet
from sentishift.methods.contract import Unlabelled


def sheet(name, texts, labels=None):
    return Sheet(name, name, pd.DataFrame({"text": texts} | ({"label": labels} if labels else {})))


def tasks_for(sources, **targets):
    return make_tasks(sources, {k: TargetSheets(*v) for k, v in targets.items()}, Columns())


def test_overlap_with_either_target_file_is_dropped_and_counted():
    source = sheet(
        "s", ["It did n't -lrb- work -rrb- .", "GOOD!", "fine", "bad", ""], list("01101")
    )
    target = [sheet("t", ["it didn't (work)", " "]), sheet("test", ["good"])]
    task = tasks_for([source], t=target)["t"]
    assert task.sources.texts == ["fine", "bad"]
    assert task.target.held_out.tolist() == [False, True]
    counts = ("source_rows_overlapping", "source_rows_skipped", "target_rows_skipped")
    assert [task.facts[key] for key in counts] == [2, 1, 1]


@pytest.mark.parametrize(
    ("one", "other"), [("良い", "悪い"), ("👍", "👎"), ("хорошо", "плохо"), ("दिल", "दाल")]
)
def test_different_texts_in_any_script_do_not_overlap(one, other):
    assert normalise([one]) != normalise([other])


@given(st.text("abcXYZ019é", min_size=1), st.text(" .,!'\t"))
def test_case_and_punctuation_never_hide_overlap(text, noise):
    assert normalise([noise + noise.join(text.upper())]) == normalise([text])


def test_only_targets_with_equal_filtered_sources_share_a_group():
    source = sheet("s", ["a", "b", "c"], list("011"))
    targets = {name: [sheet(name, [text])] for name, text in {"x": "q", "y": "c", "z": "r"}.items()}
    groups = [task.target.group for task in tasks_for([source], **targets).values()]
    assert groups[0] == groups[2] != groups[1]


def test_no_target_type_has_a_label_field():
    assert [field.name for field in dataclasses.fields(Unlabelled)] == ["latents"]
    assert [field.name for field in dataclasses.fields(Target)] == ["texts", "held_out", "group"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([["0", "1"], ["-1", "+1"], ["NEG", "Pos "], ["False", "true"]], ["negative", "positive"]),
        ([["0.0", "1.0"], ["negative.", "\uff50\uff4f\uff53"]], ["negative", "positive"]),
        ([["-1", "0", "1"], ["neg", "Neutral", "pos"]], ["negative", "neutral", "positive"]),
        ([["1", "2"], ["1.0", "2.0"]], ["1", "2"]),
        ([["0", "1", "2"]], ["0", "1", "2"]),
        ([["Bug", "wish"], ["bug", "wish"]], ["bug", "wish"]),
    ],
)
def test_each_files_scheme_maps_to_the_same_classes(files, expected):
    mappings = source_classes({str(number): labels for number, labels in enumerate(files)})
    assert [list(mapping.values()) for mapping in mappings.values()] == [expected] * len(files)


@pytest.mark.parametrize(
    "expected",
    [{"0": "negative", "1": "positive"}, {"-1": "negative", "0": "neutral", "1": "positive"}],
)
def test_a_file_for_each_class_is_fine(expected):
    found = source_classes({label: [label] for label in expected})
    assert found == {label: {label: name} for label, name in expected.items()}


@pytest.mark.parametrize(
    "files",
    [
        ("0 1", "1 2"),
        ("-1 1", "0"),
        ("0 1", "0 1 2"),
        ("0 1", "-1 0 1"),
        ("pos neg", "good bad"),
        ("1 2", "pos neg"),
        ("1 2 3 4", "pos neg"),
        ("1 2", "1 2 3 4 5"),
        ("0 1 2 3 4", "1 2 3 4 5"),
        ("pos neg neu", "0 1", "0 1 2"),
    ],
)
def test_schemes_that_may_disagree_stop_the_run(files):
    with pytest.raises(SentishiftError, match="same class names"):
        source_classes({labels: labels.split() for labels in files})


def test_one_star_is_never_read_as_positive():
    assert match_classes(["1", "5", ""], ["negative", "positive"]) == ["negative", "positive", None]
    assert match_classes(["1", "0"], ["negative", "positive"]) == ["positive", "negative"]
    assert match_classes(["1", "0"], ["0", "1", "2"]) == ["1", "0"]
    assert match_classes(["1", "0"], ["negative", "neutral", "positive"]) == ["1", "0"]


@pytest.mark.parametrize(
    ("source", "target", "complaint"),
    [
        (sheet("s", ["a", "b"], ["1", "1"]), ["c"], "s: every label is 'positive'"),
        (sheet("s", ["a", "b"]), ["c"], "s: no label column"),
        (sheet("s", ["a", "b"], ["0", "1"]), ["", " "], "t: the target is empty"),
        (sheet("s", ["a", "b"], ["0", "1"]), ["A"], "t: every source row of class 'negative'"),
        (sheet("s", ["a"] * 30, list(range(30))), ["c"], "30 different labels"),
    ],
)
def test_unusable_data_is_refused(source, target, complaint):
    with pytest.raises(SentishiftError, match=complaint):
        tasks_for([source], t=[sheet("t", target)])


def test_a_domain_column_gives_targets_with_safe_names(tmp_path):
    frame = reviews("pans", 4).assign(shop=["a/b", "../up", "a/b", ""])
    frame.to_csv(tmp_path / "all.csv", index=False)
    targets = read_targets([TargetFile(path=tmp_path / "all.csv")], Columns(domain_column="shop"))
    sizes = {name: len(target.adaptation.frame) for name, target in targets.items()}
    assert sizes == {"a-b": 2, "up": 1, "all": 1}


def test_a_test_file_must_say_which_domain_its_rows_are_from(files, tmp_path):
    reviews("pans", 2).assign(shop=["x", "y"]).to_csv(tmp_path / "all.csv", index=False)
    target = TargetFile(path=tmp_path / "all.csv", test_path=files["tents"])
    with pytest.raises(SentishiftError, match=r"tents\.csv: no column 'shop'"):
        read_targets([target], Columns(domain_column="shop"))


def test_a_target_with_two_possible_label_columns_is_trained_for_and_says_so(caplog):
    target = Sheet("t", "t", pd.DataFrame({"text": ["c"], "sentiment": [1], "rating": [5]}))
    assert tasks_for([sheet("s", ["a", "b"], ["0", "1"])], t=[target])["t"].target_labels == [None]
    assert "--label-column" in caplog.text


def test_two_targets_of_one_name_are_refused(files):
    with pytest.raises(SentishiftError, match="two targets are named 'pans'"):
        read_targets([TargetFile(path=files["pans"])] * 2, Columns())
