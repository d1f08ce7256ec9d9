from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from sentishift.classifier import Classifier
from sentishift.config import MethodConfig
from sentishift.curves import Curves
from sentishift.data.records import Latents, Sources, Target
from sentishift.methods import METHODS
from sentishift.methods.contract import Labelled, Problem, Unlabelled

if TYPE_CHECKING:
    from sentishift.methods.loop import Learner


def train(
    sources: Sources,
    source_latents: Latents,
    target: Target,
    target_latents: Latents,
    config: MethodConfig,
    seed: int,
) -> tuple[Classifier, Curves]:
    domains = np.unique(sources.domains, return_inverse=True)[1]
    labelled = Labelled(source_latents, sources.labels, sources.classes, domains)
    learner = start(Problem(labelled, Unlabelled(target_latents[~target.held_out]), config, seed))
    return learner.fit().classifier(), learner.curves()


def start(problem: Problem) -> "Learner":
    method: type[Learner] = resolve_name(METHODS[problem.config.name])
    return method.start(problem)
