"""The papers' experiments. Only here may a target's labels train or select, in rows marked so."""

SUITES = ("reviews5", "blitzer-raw", "amazon", "webis", "label-shift", "projection")
