"""95% intervals for the coefficients of least squares and of Poisson regression."""

from collections.abc import Iterator

import numpy as np

from anygood.fitting.cases import Cases, Floats, Index
from anygood.fitting.least_squares import LeastSquares
from anygood.fitting.splits import units
from anygood.measures.distributions import t_limit

CHANCE = 0.05
# Rows times squared terms, past which the intervals would take longer than the fit deserves.
MAX_WORK = 5_000_000_000
# As for the scores: stretches of time must outlast the errors' memory, and fewer than five say nothing.
MOST_CLUSTERS = {"time": 20, "group": 200}
FEWEST_CLUSTERS = 5
# A row that is alone at its level is fitted exactly, and its error says nothing.
EXACT_LEVERAGE = 1 - 1e-9


def half_widths(line: LeastSquares, cases: Cases, poisson: bool) -> Floats | None:
    """Give the widest of three: the classical interval, HC3 for unequal errors, and that of related rows in clusters.

    They are in the columns' own units. HC3 is that of MacKinnon and White (1985).
    """
    basis, kept = line.basis, np.delete(np.arange(len(line.basis)), list(line.collinear))
    if line.penalty or len(cases) <= len(kept) or len(cases) * len(kept) ** 2 > MAX_WORK:
        return None
    fitted = np.exp(line.predict(cases)) if poisson else line.predict(cases)
    curvature, score = cases.weight * (fitted if poisson else 1), cases.weight * (cases.actual - fitted)
    gram = sum((x * curvature[chunk]) @ x.T for chunk, x in _pieces(line, cases, kept))
    inverse = np.linalg.pinv(gram, hermitian=True)
    to_own_units = basis.in_own_units(np.eye(len(basis))[:, kept])

    clusters = list(_clusters(cases))
    unequal, cluster_sums = np.zeros(len(basis)), [np.zeros((each.max() + 1, len(basis))) for each in clusters]
    for chunk, x in _pieces(line, cases, kept):
        solved = inverse @ x
        leverage = curvature[chunk] * (x * solved).sum(axis=0)
        influence = to_own_units @ solved * score[chunk]
        unequal += influence**2 @ np.where(
            leverage < EXACT_LEVERAGE, 1 / (1 - leverage.clip(max=EXACT_LEVERAGE)) ** 2, 0
        )
        for sums, cluster in zip(cluster_sums, clusters, strict=True):
            sums += np.array([np.bincount(cluster[chunk], each, len(sums)) for each in influence]).T

    freedom = len(cases) - len(kept)
    classical = ((to_own_units @ inverse) * to_own_units).sum(axis=1) * (score**2 / curvature).sum() / freedom
    widths = [t_limit(CHANCE, freedom) * np.sqrt(np.maximum(classical, unequal))]
    widths += [t_limit(CHANCE, len(s) - 1) * np.sqrt((s**2).sum(axis=0) * len(s) / (len(s) - 1)) for s in cluster_sums]
    widest: Floats = np.max(widths, axis=0)
    return widest


def _pieces(line: LeastSquares, cases: Cases, kept: Index) -> Iterator[tuple[slice, Floats]]:
    return ((chunk, line.basis.matrix(cases[chunk])[kept]) for chunk in line.basis.chunks(len(cases)))


def _clusters(cases: Cases) -> Iterator[Index]:
    roles = cases.source.roles
    if roles.time and (cases.source.periods[cases.rows] >= 0).all():
        period = units(cases, "time")
        if (periods := int(period.max()) + 1) >= FEWEST_CLUSTERS:
            yield period * min(periods, MOST_CLUSTERS["time"]) // periods
    if roles.group and (group := units(cases, "group")).max() + 1 >= FEWEST_CLUSTERS:
        yield group % MOST_CLUSTERS["group"]
