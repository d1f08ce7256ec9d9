"""`sentishift.fit`: the pipeline's stages in one process, without ZenML or MLflow."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, TypeAlias

import pandas as pd

from sentishift.config import FitConfig, parse
from sentishift.data.ingest import TargetSheets, make_tasks, named_apart, with_target_text
from sentishift.data.sheet import Sheet
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Pretrained
from sentishift.errors import SentishiftError
from sentishift.model import Model
from sentishift.stages.featurise import featurise
from sentishift.stages.locate import locate_encoder
from sentishift.stages.train import train

Data: TypeAlias = pd.DataFrame | str | PathLike[str]


def fit(
    sources: Data | Sequence[Data] | Mapping[str, Data], target: Data, **settings: Any
) -> Model:
    """Trains a model for `target`. The settings are the keys of the YAML configuration."""
    config = parse(FitConfig, settings, origin="sentishift.fit")
    sheet = _sheet(target, "target")
    task = make_tasks(_source_sheets(sources), {sheet.name: TargetSheets(sheet)}, config.columns)[
        sheet.name
    ]
    if dropped := task.facts["source_rows_overlapping"]:
        logging.getLogger(__name__).warning(
            "Dropped %d source rows whose text also stands in the target.", dropped
        )
    choice = config.encoder.choice
    revision, vectors = locate_encoder(choice), None
    if choice.reads_words:
        # Here, so that the other encoders do not wait for gensim to load.
        from sentishift.stages.project import project
        from sentishift.stages.vectors import word_vectors

        choice.vectors.check_domains([*task.sources.domains, sheet.name])
        task = with_target_text(sheet.name, task)
        monolingual = word_vectors(task.sources, choice.vectors, config.seed)
        vectors = project(monolingual, choice.vectors.pivot, choice.projection, config.seed)
    tokenizer, tokens = featurise(task.sources, choice, Pretrained(revision, vectors))
    pretrained, _ = open_encoder(tokenizer).pretrain(
        tokens, task.sources, config.encoder.wanted_tuning, config.seed
    )
    encoder = open_encoder(pretrained)
    source_latents, target_latents = encoder.encode(tokens), encoder.encode_texts(task.target.texts)
    classifier, _ = train(
        task.sources, source_latents, task.target, target_latents, config.method, config.seed
    )
    return Model.assemble(
        pretrained, classifier.to_checkpoint(), config.method.name, config.columns.text_column
    )


def _source_sheets(sources: Data | Sequence[Data] | Mapping[str, Data]) -> list[Sheet]:
    if isinstance(sources, pd.DataFrame | str | PathLike):
        return [_sheet(sources, "source")]
    if not sources:
        raise SentishiftError("sentishift.fit: no sources. Pass at least one frame or path.")
    if isinstance(sources, Mapping):
        return [replace(_sheet(data, name), name=name) for name, data in sources.items()]
    return named_apart([_sheet(data, f"source-{n}") for n, data in enumerate(sources, start=1)])


def _sheet(data: Data, name: str) -> Sheet:
    if isinstance(data, pd.DataFrame):
        return Sheet(name, f"The frame '{name}'", data.reset_index(drop=True))
    if not isinstance(data, str | PathLike):
        raise SentishiftError(
            f"sentishift.fit: '{name}' is a {type(data).__name__}. Pass a DataFrame or a path."
        )
    return Sheet.read(fspath(data))
