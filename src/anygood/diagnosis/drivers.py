"""What drives the predictions: permutation importance (Breiman, 2001), and partial dependence (Friedman, 2001)."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.diagnosis.patterns.columns import Column
from anygood.formatting import cell
from anygood.measures.sample import Sample
from anygood.metrics.loss import Loss
from anygood.metrics.sums import WEIGHT, Sums
from anygood.result import Driver, EffectCurve
from anygood.roles import ROW
from anygood.training import Probe

# The budget: the rows that the model predicts, their cells, and the shuffles of each column.
MOST_PREDICTED = 60_000
MOST_CELLS = 5_000_000
MOST_ROWS = 4_000
MOST_SHUFFLES = 5
FEWEST_ROWS = 20
# The top few get a curve of so many points, each a mean over so many rows.
CURVES = 3
CURVE_POINTS = 12
CURVE_ROWS = 300
# The top so many are compared with every other column. Two stand in for each other from this association.
COMPARED = 10
ALIKE = 0.8


@dataclass(frozen=True, eq=False)
class Prober:
    """Some judged rows, and the fitted model that did not see them."""

    sample: Sample
    probe: Probe
    # Turns the model's own predictions into those that were judged.
    convert: Callable[[Array], Array]

    def predict(self, blocks: Sequence[tuple[str, Array]], rows: Array) -> Array:
        """Give a line of predictions of `rows` for each block, in which one column has its cells from other rows."""
        donors = {
            name: np.concatenate([cells if column == name else rows for column, cells in blocks])
            for name in self.probe.features
        }
        return self.convert(self.probe(self.sample.rows[ROW].to_numpy(), donors)).reshape(len(blocks), len(rows))

    def losses(self, model: str, loss: Loss, shuffles: int) -> Array:
        """Give each block's sum of the loss with each column shuffled, averaged over the shuffles."""
        sample, features, random = self.sample, self.probe.features, np.random.default_rng(0)
        pairs, every = sample.pairs(model), np.arange(sample.rows.height)
        orders = [random.permutation(every) for _ in range(shuffles)]
        predicted = self.predict([(name, order) for name in features for order in orders], every)
        losses = np.array([sample.by_block(sample.weight * loss(pairs.predicting(line))) for line in predicted])
        means: Array = losses.reshape(len(features), shuffles, -1).mean(axis=1)
        return means

    def curve(self, name: str) -> EffectCurve | None:
        """Set the column to one value in every row, and average the predictions."""
        column = self.sample.rows[name]
        numeric = column.dtype.is_numeric() and name not in self.sample.roles.group
        if column.dtype.is_temporal() or len(donors := _spread(column) if numeric else _commonest(column)) < 2:
            return None
        rows = np.flatnonzero(self.sample.some(CURVE_ROWS))
        predicted = self.predict([(name, np.full(len(rows), donor)) for donor in donors], rows)
        means = np.average(predicted, axis=1, weights=self.sample.weight[rows])
        if not np.isfinite(means).all():
            return None
        values = column.gather(donors)
        at = values.cast(pl.Float64).to_list() if numeric else None
        return EffectCurve(labels=list(map(cell, values)), at=at, predicted=means.tolist())


def drivers(
    test: Sample,
    model: str,
    loss: Loss,
    probes: Sequence[Probe],
    convert: Callable[[Array], Array],
    hidden: Collection[str],
) -> list[Driver]:
    """List the model's columns, most important first. The labels of `hidden` columns stay out of the report."""
    features, numbers = probes[0].features, test.rows[ROW].to_numpy()
    affordable = min(MOST_PREDICTED, MOST_CELLS // len(features)) // len(features)
    test = test.where(np.isin(numbers, np.concatenate([each.rows for each in probes])))
    if min(affordable, test.rows.height) < FEWEST_ROWS:
        return []
    test = test.thinned(min(MOST_ROWS, affordable))
    parts = [(test.where(np.isin(test.rows[ROW].to_numpy(), each.rows)), each) for each in probes]
    probers = [Prober(part, probe, convert) for part, probe in parts if part.rows.height]
    shuffles = min(MOST_SHUFFLES, affordable // test.rows.height)
    shuffled, pairs = np.sum([each.losses(model, loss, shuffles) for each in probers], axis=0), test.pairs(model)
    sums = Sums(
        {"before": test.by_block(test.weight * loss(pairs)), WEIGHT: test.by_block(test.weight * loss.covers(pairs))}
    )

    def rise(s: Sums) -> Array:
        difference: Array = loss.from_mean(s["after"] / s.weight) - loss.from_mean(s["before"] / s.weight)
        return difference

    found = [
        Driver(name, test.blocks.estimate(rise, sums.holding(sums.terms | {"after": after}), "plain"))
        for name, after in zip(features, shuffled, strict=True)
    ]
    found.sort(key=lambda each: -(each.importance.value or 0))
    columns = {name: column for name in features if (column := Column.of(test.rows[name]))}
    found[:COMPARED] = [replace(each, stands_in_for=_alike(each.column, columns)) for each in found[:COMPARED]]
    curved = [each.column for each in found[:CURVES] if (each.importance.value or 0) > 0 and each.column not in hidden]
    return [replace(each, curve=probers[-1].curve(each.column)) if each.column in curved else each for each in found]


def _spread(column: pl.Series) -> Array:
    """Pick rows whose values spread over the column, short of its extremes."""
    values = column.cast(pl.Float64).to_numpy()
    order = np.argsort(values)[: np.isfinite(values).sum()]
    if not len(order):
        return order
    rows = order[np.quantile(np.arange(len(order)), np.linspace(0.02, 0.98, CURVE_POINTS)).round().astype(int)]
    picked: Array = rows[np.unique(values[rows], return_index=True)[1]]
    return picked


def _commonest(column: pl.Series) -> Array:
    levels = column.to_frame("level").with_row_index().group_by("level").agg(pl.col("index").first(), pl.len())
    return levels.sort("len", "index", descending=[True, False])["index"].head(CURVE_POINTS).to_numpy()


def _alike(name: str, columns: dict[str, Column]) -> list[str]:
    if name not in columns:
        return []
    return [
        other for other, column in columns.items() if other != name and _association(columns[name], column) >= ALIKE
    ]


def _association(a: Column, b: Column) -> float:
    """Give the correlation of two numbers' ranks, or else how well each column's level tells the other's."""
    if a.values is not None and b.values is not None:
        return float(abs(np.corrcoef(a.codes, b.codes)[0, 1]))
    table = np.bincount(a.codes * b.bins + b.codes, minlength=a.bins * b.bins).reshape(a.bins, b.bins)
    return min(_lambda(table), _lambda(table.T))


def _lambda(table: Array) -> float:
    """The share of wrong guesses of a column that knowing the line saves (Goodman and Kruskal, 1954)."""
    blind = table.sum(axis=0).max()
    return float((table.max(axis=1).sum() - blind) / max(1, table.sum() - blind))
