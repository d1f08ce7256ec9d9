"""Ratings and other ways to write a label."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentishift import SentishiftError
from sentishift.config.data import LabelRules
from sentishift.data.labels import match_classes, source_classes

NAMES = {"n": "negative", "0": "neutral", "p": "positive", "-": None}
TWO = ["negative", "positive"]


def classes(*files, **rules):
    found = source_classes({file: file.split("|") for file in files}, LabelRules(**rules))
    return [name for mapping in found.values() for name in mapping.values()]


@pytest.mark.parametrize(
    ("files", "rules", "expected"),
    [
        (["1|2.0|3|4,0|5.0E+00|N/A|#DIV/0!"], {}, "nn-pp--"),
        (["0.5|2.5|3.0|3.5|5.0"], {}, "nn-pp"),
        (["1 out of 5|3.0 out of 5 stars|4/5|2 stars|★★★★★|4,0 von 5 Sternen|9/10"], {}, "n-pnppp"),
        (["1|4|5|6|7|10"], {}, "nn--pp"),
        (["Recommended|NOT RECOMMENDED", "TRUE|no", "\u22121|+1", "1|3|5"], {}, "pnpnnpn-p"),
        (["1|3|5", "neg|Neutral|pos"], {}, "n0pn0p"),
        (["1|3|5", "-1|0|1"], {"middle": "drop"}, "n-pn0p"),
        (["1|3|5"], {"middle": "neutral"}, "n0p"),
        (["1|3|5"], {"middle": "negative"}, "nnp"),
        (["0|2|4"], {"scale": "0-4"}, "n-p"),
        (["1|2", "4|5", "0|1"], {"scale": "1-5"}, "nnppnp"),
        (["1|2|?", "pos|neg"], {"map": {1: "negative", 2: "POS", "?": None}}, "np-pn"),
    ],
)
def test_ratings_become_sentiments_by_the_stated_rule(files, rules, expected):
    assert classes(*files, **rules) == [NAMES[letter] for letter in expected]


@pytest.mark.parametrize("labels", ["1|2", "1|2|3", "1|2|3|4", "0|4", "0|1|5", "1|4|7"])
def test_other_numbers_are_never_guessed_at(labels):
    assert classes(labels) == labels.split("|")
    with pytest.raises(SentishiftError, match="would be a guess"):
        classes(labels, "pos|neg")


def test_a_file_of_ones_is_never_taken_for_positive_beside_stars():
    with pytest.raises(SentishiftError, match="would be a guess"):
        classes("1|2|4|5", "1")
    assert match_classes(["1"], TWO, is_rating=True) == ["negative"]
    assert classes("9/10|4|5") == ["positive", "negative", None]


def test_stars_can_stay_classes_of_their_own():
    assert classes("1|3|5", scale="none") == ["1", "3", "5"]
    assert match_classes(["5.0", "1"], ["1", "3", "5"]) == ["5", "1"]
    assert match_classes(["Yes", "no"], ["no", "yes"]) == ["yes", "no"]


@pytest.mark.parametrize(("labels", "rules"), [("1|5|unrated", {}), ("1|7", {"scale": "1-5"})])
def test_a_label_off_the_scale_is_named(labels, rules):
    with pytest.raises(SentishiftError, match=f"'{labels.split('|')[-1]}' does not fit"):
        classes(labels, **rules)


def test_a_targets_middle_rating_is_named_as_a_class_that_the_model_lacks():
    assert match_classes(["1", "3", "5"], TWO) == ["negative", "neutral", "positive"]


pieces = st.lists(
    st.sampled_from([*"0123459,./-+ e★☆²٣", "out of", "stars", "pos", "nan", "inf"]), max_size=6
)
labels = st.lists(pieces.map("".join) | st.text(max_size=6), min_size=1, max_size=6)


@given(st.lists(labels, min_size=1, max_size=3), st.sampled_from(["auto", "none", "0-10"]))
def test_any_labels_give_classes_or_our_own_error(files, scale):
    rules = LabelRules(scale=scale)
    assert len(match_classes(files[0], TWO, rules)) == len(files[0])
    try:
        found = source_classes({f"file {n}": each for n, each in enumerate(files)}, rules)
    except SentishiftError as error:
        assert error.message.startswith("file ")
    else:
        assert [set(mapping) for mapping in found.values()] == list(map(set, files))
