"""C-CycleGAN's Figures 4 and 5: what its generator does to the latents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from sentishift.benchmark.plotting import panels
from sentishift.benchmark.study import Plan
from sentishift.classifier import Array
from sentishift.config.methods import MethodConfig
from sentishift.data.records import Latents
from sentishift.methods.batches import Batch, Resident, dense
from sentishift.methods.c_cyclegan import CCycleGAN
from sentishift.methods.contract import Problem
from sentishift.methods.networks import as_array

POINTS = 400
STAGES = 6
SOURCE_COLOURS = ("tab:blue", "tab:green", "tab:purple", "tab:olive", "tab:cyan")
POINT_AREA = 10
TSNE_TARGETS = 4


@dataclass(frozen=True, eq=False)
class Stage:
    step: int
    generated: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Trace:
    """A sample of rows, followed through the training."""

    domains: NDArray[np.str_]
    target: Array
    stages: list[Stage]


def trace(plan: Plan, latents: Latents, method: MethodConfig, seed: int) -> Trace:
    problem = Problem(plan.source(latents), plan.target(latents), method, seed)
    learner, random = CCycleGAN.start(problem), np.random.default_rng(seed)
    rows, target_rows = (
        random.permutation(each.shape[0])[:POINTS]
        for each in (problem.source.latents, problem.target.latents)
    )
    sample = Batch(Resident(problem, learner.scaling, learner.device), rows, target_rows, 0)

    @torch.no_grad()
    def stage(step: int) -> Stage:
        source, target = learner.sides(sample)
        crossing = learner.to_target(source, target)
        logits = learner.to_target.judged(crossing.generated, source)
        weights = learner.to_target.weights(crossing, logits)
        return Stage(step, as_array(crossing.generated), as_array(weights))

    wanted = np.linspace(0, method.steps, STAGES).astype(int)
    learner.to(learner.device)
    stages = [stage(0)]
    stages += [stage(step) for step, _ in enumerate(learner.steps(), start=1) if step in wanted]
    return Trace(plan.domains[rows], as_array(dense(sample.target)), stages)


def training_stages(name: str, followed: Trace) -> Figure:
    title = f"Sources as G moves them, and the target ({name}); larger points weigh more"
    figure, axes = panels(2, STAGES // 2, title, shared=True)
    plane = PCA(2, random_state=0).fit(np.vstack([followed.stages[0].generated, followed.target]))
    for panel, stage in zip(axes.flat, followed.stages, strict=False):
        points, areas = (
            plane.transform(stage.generated),
            POINT_AREA * stage.weights / stage.weights.mean(),
        )
        for domain, colour in zip(np.unique(followed.domains), SOURCE_COLOURS, strict=False):
            own = followed.domains == domain
            panel.scatter(*points[own].T, s=areas[own], c=colour, alpha=0.6, lw=0, label=domain)
        target = plane.transform(followed.target).T
        panel.scatter(*target, s=POINT_AREA, c="tab:red", alpha=0.4, lw=0, label=name)
        panel.set(title=f"step {stage.step}", xticks=[], yticks=[])
    axes.flat[0].legend(fontsize="small")
    return figure


def before_and_after(traces: dict[str, Trace]) -> Figure:
    figure, axes = panels(2, len(traces), "t-SNE of the sources (red) and the target (blue)")
    for column, (name, followed) in zip(axes.T, traces.items(), strict=True):
        for panel, (moment, points) in zip(column, _embeddings(followed), strict=True):
            colours = ["tab:red"] * len(followed.domains) + ["tab:blue"] * len(followed.target)
            panel.scatter(*points.T, s=POINT_AREA, c=colours, alpha=0.5, lw=0)
            panel.set(title=f"{name}, {moment}", xticks=[], yticks=[])
    return figure


def _embeddings(followed: Trace) -> Iterator[tuple[str, Array]]:
    for moment, stage in (("before", followed.stages[0]), ("after", followed.stages[-1])):
        rows = np.vstack([stage.generated, followed.target])
        yield moment, TSNE(max_iter=500, random_state=0).fit_transform(rows)
