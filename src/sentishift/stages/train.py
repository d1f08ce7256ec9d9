from pkgutil import resolve_name

from sentishift.classifier import Classifier
from sentishift.config import MethodConfig
from sentishift.curves import Curves
from sentishift.data.records import Latents, Sources, Target
from sentishift.methods import METHODS
from sentishift.methods.contract import Labelled, Method, Unlabelled


def train(
    sources: Sources,
    source_latents: Latents,
    target: Target,
    target_latents: Latents,
    config: MethodConfig,
    seed: int,
) -> tuple[Classifier, Curves]:
    method: Method = resolve_name(METHODS[config.name])
    return method(
        Labelled(source_latents, sources.labels, sources.classes),
        Unlabelled(target_latents[~target.held_out]),
        config,
        seed,
    )
