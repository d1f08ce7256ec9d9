"""What the steps of `scoring_pipeline` do."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

import sentishift
from sentishift.checkpoint import Checkpoint
from sentishift.config.data import Columns
from sentishift.config.runs import ScoringConfig
from sentishift.data.languages import Languages, language_shares
from sentishift.data.sheet import Sheet, as_texts
from sentishift.data.streaming import Stream
from sentishift.data.writing import with_scores
from sentishift.errors import SentishiftError
from sentishift.model import Model
from sentishift.packaging import package_digest
from sentishift.registry import connected, pinned
from sentishift.scoring.folder import OutputFolder
from sentishift.trust.drift import ROWS_PROFILED, share_drift
from sentishift.trust.mixture import Mixture
from sentishift.trust.survey import survey

# The shares of a large file are estimated from at least so many rows.
ROWS_GAUGED = 20_000


def plan(config: ScoringConfig) -> dict[str, Any]:
    """Also compares the text, since that takes no encoder."""
    uri = config.model
    if uri.startswith("models:/"):
        with connected() as client:
            uri = "models:/{}/{}".format(*pinned(client, uri))
    model = sentishift.load(uri)
    stream = _stream(config, model)
    # A power of two, so that a file can grow without changing its earlier parts' keys.
    stride = 2 ** max((stream.rows // ROWS_GAUGED).bit_length() - 1, 0)
    places = model.text_places(stream.sample, config.text_column)
    recipe = {"package": package_digest(model), "places": places, "stride": stride}
    keys, sample, random = [], [], np.random.default_rng(0)
    for sheet in stream.sheets(config.part_rows):
        keys.append(_key(sheet, recipe))
        texts = sheet.texts_at(places)
        drawn = np.flatnonzero(random.random(len(texts)) * stream.rows < ROWS_PROFILED)
        sample += [texts[row] for row in drawn if texts[row].strip()]
    if not sample:
        raise SentishiftError(f"{stream.sample.origin}: no row has text. Set text_column.")
    OutputFolder(config.output, config.format).claim(config.input, keys)
    return {
        "model": uri,
        "rows": stream.rows,
        "parts": keys,
        "recipe": recipe,
        "languages": language_shares(sample),
        "text_drift": model.profile.drift(sample) if model.profile else None,
    }


def score(config: ScoringConfig, plan: dict[str, Any], shard: int) -> int:
    """How many parts it had to score."""
    folder, keys = OutputFolder(config.output, config.format), plan["parts"]
    wanted = {n for n in range(shard, len(keys), config.shards) if not folder.note(n, keys[n])}
    if not wanted:
        return 0
    model, recipe = sentishift.load(plan["model"]), plan["recipe"]
    if package_digest(model) != recipe["package"]:
        raise SentishiftError(f"{plan['model']}: changed during the run. Run it again.")
    for number, sheet in _planned(_stream(config, model), config, plan, wanted):
        scores, gauged = model.scores_and_gauge(sheet.texts_at(recipe["places"]), recipe["stride"])
        counts = Counter(scores["prediction"].dropna())
        note = Checkpoint({"predicted": counts}, {} if gauged is None else {"gauged": gauged})
        folder.write(number, keys[number], with_scores(sheet.frame, scores), note)
    return len(wanted)


def report(config: ScoringConfig, plan: dict[str, Any], scored: int) -> dict[str, Any]:
    folder, model = OutputFolder(config.output, config.format), sentishift.load(plan["model"])
    notes = [note for n, key in enumerate(plan["parts"]) if (note := folder.note(n, key))]
    if len(notes) < len(plan["parts"]):
        raise SentishiftError(f"{folder.origin}: parts went missing during the run. Run it again.")
    counts = sum((Counter(note.settings["predicted"]) for note in notes), Counter[str]())
    found: dict[str, Any] = {"training": None}
    if trained := model.assessment:
        gauged = np.vstack([note.tensors["gauged"] for note in notes if note.tensors])
        languages = Languages(trained["languages"]["sources"], plan["languages"])
        found = survey(Mixture(model.gauge, gauged), languages, model.is_multilingual)
        before = {key: trained[key] for key in ("rows", "class_shares", "class_share_intervals")}
        found |= {
            "training": before | {"languages": trained["languages"]["target"]},
            "share_drift": share_drift(before, found),
        }
    result = found | {
        **{key: plan[key] for key in ("model", "rows", "languages", "text_drift")},
        "rows_without_text": plan["rows"] - counts.total(),
        "predicted_shares": {name: counts[name] / counts.total() for name in model.classes_},
        "output": folder.origin,
        "parts": len(notes),
        "parts_reused": len(notes) - scored,
    }
    folder.close(result)
    return result


def _stream(config: ScoringConfig, model: Model) -> Stream:
    wanted = config.text_column or model.checkpoint.settings["text_column"]
    return Stream.of(config.input, Columns(text_column=wanted).hints)


def _planned(
    stream: Stream, config: ScoringConfig, plan: dict[str, Any], wanted: set[int]
) -> Iterator[tuple[int, Sheet]]:
    changed = SentishiftError(f"{stream.sample.origin}: changed during the run. Run it again.")
    if stream.rows != plan["rows"]:
        raise changed
    for number, sheet in enumerate(stream.sheets(config.part_rows)):
        if number in wanted:
            if _key(sheet, plan["recipe"]) != plan["parts"][number]:
                raise changed
            yield number, sheet


def _key(sheet: Sheet, recipe: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode())
    for name, cells in sheet.frame.items():
        digest.update(json.dumps([str(name), str(cells.dtype), as_texts(cells)]).encode())
    return digest.hexdigest()
