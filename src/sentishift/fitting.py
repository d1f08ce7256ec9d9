"""`sentishift.fit`: the pipeline's stages in one process, without ZenML or MLflow."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, TypeAlias

import pandas as pd

from sentishift.config.fitting import FitConfig
from sentishift.data.ingest import TargetSheets, named_apart
from sentishift.data.sheet import Sheet
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Pretrained
from sentishift.errors import SentishiftError
from sentishift.model import Model
from sentishift.parsing import parse
from sentishift.stages.featurise import featurise
from sentishift.stages.ingest import ingest
from sentishift.stages.locate import locate_encoder
from sentishift.stages.train import train

Data: TypeAlias = pd.DataFrame | str | PathLike[str]


def fit(
    sources: Data | Sequence[Data] | Mapping[str, Data],
    target: Data,
    target_labels: Data | None = None,
    **settings: Any,
) -> Model:
    """Trains a model for `target`. The settings are the keys of the YAML configuration."""
    config = parse(FitConfig, settings, origin="sentishift.fit")
    if config.encoder.reuse:
        raise SentishiftError(
            "sentishift.fit has no registry, and so no champion. Leave encoder.reuse out."
        )
    sheet = _sheet(target, "target", config.hints)
    handed = [] if target_labels is None else [_sheet(target_labels, "target_labels", config.hints)]
    (task,) = ingest(
        _source_sheets(sources, config.hints), {sheet.name: TargetSheets(sheet)}, config, handed
    ).values()
    if dropped := task.facts["source_rows_overlapping"]:
        logging.getLogger(__name__).warning(
            "Dropped %d source rows whose text also stands in the target.", dropped
        )
    chosen = config.encoders[task.sources.variant]
    revision, vectors = locate_encoder(chosen.choice), None
    if chosen.reads_words:
        # Here, so that the other encoders do not wait for gensim to load.
        from sentishift.stages.project import project
        from sentishift.stages.vectors import word_vectors

        monolingual = word_vectors(task.sources, chosen.vectors, config.seed)
        vectors = project(monolingual, chosen.vectors.pivot, chosen.projection, config.seed)
    tokenizer, tokens = featurise(task.sources, chosen.choice, Pretrained(revision, vectors))
    pretrained, _ = open_encoder(tokenizer).pretrain(
        tokens, task.sources, chosen.wanted_tuning, config.seed
    )
    encoder = open_encoder(pretrained)
    adapted = train(
        task.sources,
        encoder.encode(tokens),
        task.target,
        encoder.encode_texts(task.target.texts),
        pretrained,
        config.method,
        config.seed,
        (task.handed, encoder.encode_texts(task.handed.texts)) if task.handed else None,
    )
    return Model.assemble(pretrained, adapted.to_checkpoint(), config)


def _source_sheets(
    sources: Data | Sequence[Data] | Mapping[str, Data], hints: list[str]
) -> list[Sheet]:
    def sheets(data: Data, name: str, given: bool) -> list[Sheet]:
        if isinstance(data, str | PathLike):
            return Sheet.read_apart(fspath(data), name if given else None, hints)
        return [_sheet(data, name, hints)]

    if isinstance(sources, pd.DataFrame | str | PathLike):
        return named_apart(sheets(sources, "source", False))
    if not sources:
        raise SentishiftError("sentishift.fit: no sources. Pass at least one frame or path.")
    if isinstance(sources, Mapping):
        return [each for name, data in sources.items() for each in sheets(data, name, True)]
    numbered = enumerate(sources, start=1)
    return named_apart(
        [each for n, data in numbered for each in sheets(data, f"source-{n}", False)]
    )


def _sheet(data: Data, name: str, hints: list[str]) -> Sheet:
    if isinstance(data, pd.DataFrame):
        return Sheet(name, f"The frame '{name}'", data.reset_index(drop=True))
    if not isinstance(data, str | PathLike):
        raise SentishiftError(
            f"sentishift.fit: '{name}' is a {type(data).__name__}. Pass a DataFrame or a path."
        )
    return Sheet.read(fspath(data), hints=hints)
