"""train → evaluate, for any pipeline that makes a classifier for each target."""

from typing import Any, NamedTuple

from pipelines.caching import CodeKeys
from pipelines.encoding import Encoded
from sentishift.config.methods import MethodConfig
from steps.evaluate import evaluate
from steps.train import train


class Shard(NamedTuple):
    """What an ingest step gives."""

    sources: Any
    targets: Any
    target_labels: Any
    handed: Any
    reference: Any
    facts: Any


class Trained(NamedTuple):
    classifiers: Any
    curves: Any
    latent_maps: Any
    evidence: Any
    metrics: Any


def wire_adapting(
    keys: CodeKeys, shard: Shard, encoded: Encoded, method: MethodConfig, seed: int, suffix: object
) -> Trained:
    classifiers, curves, maps, evidence = keys.accelerated(train, *method.plugins)(
        shard.sources, encoded.source_latents, shard.targets, encoded.target_latents,
        encoded.for_training(method), method, seed,
        shard.handed if encoded.handed_latents else None, encoded.handed_latents,
        id=f"train_{suffix}",
    )  # fmt: skip
    _, metrics = keys.cached(evaluate)(
        classifiers, shard.targets, encoded.target_latents, shard.target_labels,
        id=f"evaluate_{suffix}",
    )  # fmt: skip
    return Trained(classifiers, curves, maps, evidence, metrics)
