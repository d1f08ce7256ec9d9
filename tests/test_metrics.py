import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from sentishift.metrics import score


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    labels, predicted = zip(*pairs, strict=True)
    found = score([*labels, None, "z"], [*predicted, "a", "a"], list("abc"))
    assert found["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert (found["rows"], found["unknown_labels"]) == (len(pairs), ["z"])
