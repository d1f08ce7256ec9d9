"""Explains a file's scores as a mixture of the classes that a gauge knows.

EM on the prior (Saerens et al. 2002) assumes that each class scores as it did in the sources. Here
the classes may also move together, part and spread, within priors. What the scores cannot tell
apart, such as a higher positive share and a friendlier tone, then shows in the intervals.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentishift.classifier import Array
from sentishift.trust.estimate import Estimate
from sentishift.trust.gauge import Gauge
from sentishift.trust.straightening import evenly

# The mixture is only roughly true, so no file says more of the shapes than this many rows.
ROWS_BELIEVED = 80
ROWS_FITTED, ROWS_AVERAGED = 200, 2000
OUTLIER_DENSITY = 1e-4
# In more dimensions there are too few anchors to show a shape, so each class is one bell.
MOST_SHAPED_DIMENSIONS, WIDEST_KERNEL = 2, 0.99
STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Known:
    """Rows whose labels the user handed over."""

    scores: Array
    labels: NDArray[np.int64]
    rows: NDArray[np.int64]
    """Each one's place in the file, or -1."""


@dataclass(frozen=True, eq=False)
class Mixture:
    gauge: Gauge
    scores: Array
    known: Known | None = None

    def posterior(self, scores: Array, dials: Array | None = None) -> Array:
        joint = self._joint(scores, self._best if dials is None else dials)
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def shares(self) -> list[Estimate]:
        """Of the file's own rows."""
        unknown, total = np.ones(len(self.scores), dtype=bool), len(self.scores)
        counts = np.zeros(len(self.gauge.anchors))
        if self.known:
            here = self.known.rows >= 0
            unknown[self.known.rows[here]] = False
            np.add.at(counts, self.known.labels[here], 1)
        if not unknown.any():
            return [Estimate(count / total, 0.0) for count in counts.tolist()]
        sample, rest = _thinned(self.scores[unknown], ROWS_AVERAGED), unknown.sum()
        values, variances = self.doubted(
            lambda dials: (counts + rest * self.posterior(sample, dials).mean(axis=0)) / total
        )
        posterior = self.posterior(sample)
        variances += rest * (posterior * (1 - posterior)).mean(axis=0) / total**2
        return list(map(Estimate, values.tolist(), np.sqrt(variances).tolist()))

    def misfit(self) -> Estimate:
        """By how much more often the known rows are of their likeliest class than it expects."""
        if not self.known:
            return Estimate(0.0, 1.0)
        posterior = self.posterior(self.known.scores)
        sure, count = posterior.max(axis=1), len(posterior)
        hits = posterior.argmax(axis=1) == self.known.labels
        # One row more, of even odds, so that a single slip among sure rows proves nothing.
        deviation = np.sqrt((sure * (1 - sure)).sum() + 0.25) / count
        return Estimate(float((hits - sure).mean()), float(deviation))

    def informed_gauge(self) -> Gauge:
        """For later files of this domain: it keeps how the classes score here, not their shares."""
        kept = len(self.gauge.prior_mean)
        covariance = self._covariance[:kept, :kept]
        return replace(self.gauge, prior_mean=self._best[:kept], prior_covariance=covariance)

    def doubted(self, measure: Callable[[Array], Array]) -> tuple[Array, Array]:
        """A function of the dials at their best, and its variance by the delta method."""
        slopes = _slopes(measure, self._best)
        return measure(self._best), np.einsum("id,de,ie->i", slopes, self._covariance, slopes)

    def _joint(self, scores: Array, dials: Array) -> Array:
        """The dials are the parting, the spread, the offsets and the log-ratios of the shares."""
        anchors = self.gauge.anchors
        count, each, width = anchors.shape
        (parting, spread), offset = np.exp(dials[:2]), dials[2 : 2 + width]
        centres = anchors.mean(axis=1, keepdims=True)
        middle = centres.mean(axis=0)
        # Anchors are drawn in by as much as the kernel smears them out.
        kernel = min(0.8 * min(each, self.gauge.rows) ** (-1 / (width + 3)), WIDEST_KERNEL)
        if width > MOST_SHAPED_DIMENSIONS:
            kernel = WIDEST_KERNEL
        inner = spread * np.sqrt(1 - kernel**2) * (anchors - centres)
        points = (middle + offset + parting * (centres - middle) + inner).reshape(-1, width)
        squares = (scores**2).sum(axis=1)[:, None] - 2 * scores @ points.T + (points**2).sum(axis=1)
        scale = kernel * spread
        density = np.exp(-0.5 * squares / scale**2).reshape(-1, count, each).mean(axis=2)
        # Far from every anchor, a wide bell around each centre decides.
        distances = ((scores[:, None] - centres[:, 0]) ** 2).sum(axis=2)
        outlier = OUTLIER_DENSITY * np.exp(log_softmax(-0.25 * distances, axis=1) + 1 - width)
        return np.asarray((density / scale**width + outlier) * np.exp(_log_shares(dials, width)))

    @cached_property
    def _sample(self) -> Array:
        return _thinned(self.scores, ROWS_FITTED)

    @cached_property
    def _credence(self) -> float:
        """What one row of the file counts for."""
        return 1 / (1 + len(self.scores) / ROWS_BELIEVED)

    @cached_property
    def _row_weight(self) -> float:
        return self._credence * len(self.scores) / len(self._sample)

    @cached_property
    def _prior_precision(self) -> Array:
        return np.asarray(np.linalg.inv(self.gauge.prior_covariance))

    def _of_rows(self, dials: Array) -> Array:
        return np.asarray(np.log(self._joint(self._sample, dials).sum(axis=1)))

    def _of_known(self, dials: Array) -> Array:
        """Given their scores, so it does not matter by which scores they were picked."""
        if not self.known:
            return np.zeros((0, len(self.gauge.anchors)))
        return np.log(np.maximum(self.posterior(self.known.scores, dials), 1e-12))

    def _loss(self, dials: Array) -> float:
        known = self._of_known(dials)
        labelled = known[np.arange(len(known)), self.known.labels].sum() if self.known else 0
        # Half a row of each class keeps the shares off zero.
        prior = 0.5 * self._credence * _log_shares(dials, self.gauge.anchors.shape[2]).sum()
        moved = dials[: len(self.gauge.prior_mean)] - self.gauge.prior_mean
        prior -= 0.5 * moved @ self._prior_precision @ moved
        return -float(self._row_weight * self._of_rows(dials).sum() + labelled + prior)

    @cached_property
    def _best(self) -> Array:
        start = np.append(self.gauge.prior_mean, np.zeros(self.gauge.anchors.shape[2]))
        bounds = [(-2, 2)] * 2 + [(-15, 15)] * (len(start) - 2)
        return np.asarray(minimize(self._loss, start, method="L-BFGS-B", bounds=bounds).x)

    @cached_property
    def _covariance(self) -> Array:
        """The inverse of Fisher's information."""
        width = self.gauge.anchors.shape[2]
        rows = _slopes(self._of_rows, self._best)
        shares = _slopes(lambda dials: _log_shares(dials, width), self._best)
        known = _slopes(lambda dials: self._of_known(dials).ravel(), self._best)
        of_file = self._row_weight * rows.T @ rows + 0.5 * self._credence * shares.T @ shares
        information = np.pad(self._prior_precision, (0, width)) + of_file
        information += (known.T * np.exp(self._of_known(self._best)).ravel()) @ known
        # Given the shapes, every row counts in full towards the shares.
        towards = of_file[:, -width:]
        information += (
            (1 / self._credence - 1) * towards @ np.linalg.pinv(towards[-width:]) @ towards.T
        )
        return np.asarray(np.linalg.pinv(information))


def _log_shares(dials: Array, width: int) -> Array:
    return np.asarray(log_softmax(np.append(0, dials[-width:])))


def _thinned(scores: Array, limit: int) -> Array:
    if len(scores) <= limit * scores.shape[1]:
        return scores
    return scores[evenly(scores[:, -1], limit * scores.shape[1])]


def _slopes(function: Callable[[Array], Array], dials: Array) -> Array:
    here = function(dials)
    return np.stack([function(dials + step) - here for step in STEP * np.eye(len(dials))], 1) / STEP
