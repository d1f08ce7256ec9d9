"""Table 5's "MDAN + CycleGAN": the CycleGAN works on features that MDAN has aligned."""

from dataclasses import replace

import numpy as np

from sentishift.classifier import Classifier
from sentishift.methods.c_cyclegan import CCycleGAN
from sentishift.methods.contract import Problem, Unlabelled
from sentishift.methods.mdan import MDAN


class AlignedCycleGAN(CCycleGAN):
    def __init__(self, problem: Problem) -> None:
        aligner = MDAN.start(problem).fit().classifier()
        source, target = (
            aligner.features(latents).astype(np.float32)
            for latents in (problem.source.latents, problem.target.latents)
        )
        aligned = replace(problem.source, latents=source)
        super().__init__(replace(problem, source=aligned, target=Unlabelled(target)))
        self._aligning_layers = aligner.hidden

    def classifier(self) -> Classifier:
        top = super().classifier()
        return replace(top, hidden=[*self._aligning_layers, *top.hidden])
