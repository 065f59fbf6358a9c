"""What to tally, settled before the rows are counted."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import cast

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.hashing import fingerprint, scramble
from anygood.metrics.bounds import IntervalTerms, Tolerance
from anygood.metrics.catalogue import METRICS
from anygood.metrics.cost import Cost, CostTooHigh
from anygood.metrics.loss import Loss, OfGuess
from anygood.metrics.metric import Metric
from anygood.metrics.overrides import DIRECTIONS, OverrideTerms
from anygood.metrics.pinball import AtOrBelow, MeanPinball, PinballOf
from anygood.metrics.plain import SQUARED
from anygood.metrics.scaled import RMSSE, SERIES_WAPE
from anygood.metrics.sums import WEIGHT, N
from anygood.metrics.terms import Count, Term
from anygood.reading.tables.lines import SheetLines
from anygood.roles import OWN, ROW, SERIES, SIZE, Roles
from anygood.tally.history import History
from anygood.tally.levels import Summing
from anygood.tally.narrow import Narrow
from anygood.tally.relations import Relations
from anygood.tally.screen import TEST
from anygood.tally.segments import Segmenter
from anygood.tally.simple_rules import SimpleRule, current_rule

BLOCK = OWN + "block"
# Enough lots for a bootstrap to behave as it would on single rows. It and GROUP_BLOCKS are powers of two.
ROW_BLOCKS = 256
# More, so that groups seldom share a block and are counted nearly right.
GROUP_BLOCKS = 1024
# Few, so that each stretch outlasts the errors' memory.
TIME_BLOCKS = 20
# So many first rows get a block each, so that a small table loses none to chance. Any more would spread the extremes
# of a sorted file too evenly, and make its intervals too narrow.
OWN_BLOCKS = 64
# Every segment has these scores, besides those of the run's losses.
SEGMENT_METRICS = ("bias", "mae", "rmse", "mape", "wape")
NEEDS_PAST = "It needs training rows, and --time or --season."


@dataclass(frozen=True)
class Plan:
    roles: Roles
    # The loss that decides, and the user's cost, which may be the same.
    loss: Loss = SQUARED
    why: str = ""
    # Whether the models are ranked by the mean pinball loss of their quantiles instead.
    by_quantiles: bool = False
    cost: Cost | None = None
    tolerances: tuple[Tolerance, ...] = ()
    segmenters: tuple[Segmenter, ...] = ()
    # The rules that need no history. The mean comes first, unless its squared errors follow from the other sums.
    rules: tuple[SimpleRule, ...] = ()
    history: History | None = None
    # With time, a row for each series: see `SeriesSizes`.
    sizes: pl.DataFrame | None = None
    # In a backtest, the name of the segments by periods ahead.
    horizons: str | None = None
    levels: tuple[Summing, ...] = ()
    time_inferred: bool = False
    # The roles that were found from the data.
    relations: Relations = field(default_factory=Relations)
    # For each part, the ticks at which a new block of time starts. Forecasts from one cutoff stay in one block.
    time_edges: dict[str, Array] = field(default_factory=dict)
    # The columns that the levels sum by.
    summed_by: tuple[str, ...] = ()
    # Whether ROW is a row's place in the input, and not just a unique number.
    numbered: bool = True
    # Known once the rows have been read.
    lines: SheetLines | None = None

    @property
    def narrow(self) -> Narrow:
        return Narrow.of(self.roles, self.summed_by)

    @property
    def objective(self) -> Loss:
        """What a change to the predictions should lower: the cost in the user's money, if there is one."""
        return self.cost or self.loss

    @property
    def ranking(self) -> Loss:
        return MeanPinball() if self.by_quantiles else self.loss

    @property
    def shared_levels(self) -> set[float]:
        levels = [{each.level for each in self.roles.quantiles.get(model, ())} for model in self.roles.predicted]
        return set.intersection(*levels)

    @property
    def current(self) -> SimpleRule | None:
        return current_rule(self.roles.current) if self.roles.current else None

    @property
    def has_series(self) -> bool:
        """Whether each row belongs to a series of its own, of which there may be just one."""
        return self.history is not None and not self.history.timing.pooled

    @property
    def metrics(self) -> dict[str, Metric]:
        """Every metric, with the parameters of this run."""
        metrics = METRICS | {loss.name: loss.metric for loss in (self.loss, self.objective)}
        if self.roles.quantiles:
            metrics[MeanPinball.name] = MeanPinball().metric
        else:
            del metrics[MeanPinball.name]
        if self.history is None or self.history.scales is None:
            metrics["mase"] = metrics["mase"].unavailable(NEEDS_PAST)
            del metrics[RMSSE.name]
        if not (self.history and self.roles.group):
            del metrics[SERIES_WAPE.name]
        return metrics

    @property
    def segment_metrics(self) -> dict[str, Metric]:
        return {name: METRICS[name] for name in SEGMENT_METRICS} | {
            loss.name: loss.metric for loss in (self.loss, self.objective)
        }

    @property
    def segment_terms(self) -> tuple[Term, ...]:
        needed = [term for metric in self.segment_metrics.values() for term in metric.terms]
        return distinct_terms([*needed, *(vars(self.current.contest(self.loss)).values() if self.current else ())])

    def terms(self, model: str, part: str) -> tuple[Term, ...]:
        """List what must be added up for one model, besides the rows and their weights."""
        quantiles, shared = self.roles.quantiles.get(model, ()), self.shared_levels
        compared = tuple(each for each in quantiles if each.level in shared or not shared)
        # Of equal keys the first is kept, so this gives the metric the model's own columns.
        needed: list[Hashable] = [MeanPinball(compared)] if self.roles.quantiles else []
        needed += [self.loss, *(term for metric in self.metrics.values() for term in metric.terms)]
        if part != TEST:
            return distinct_terms(needed)
        for rule in self.rules:
            needed += vars(rule.contest(self.loss)).values()
        if current := self.current:
            needed += vars(current.contest(self.loss)).values()
            for direction in DIRECTIONS:
                needed += vars(OverrideTerms.of(self.loss, str(current.guess), direction)).values()
        if self.cost:
            needed += [CostTooHigh(self.cost), OfGuess(self.cost, self.rules[0].guess)]
        for each in quantiles:
            needed += [AtOrBelow(each.column), PinballOf(each)]
        for tolerance in self.tolerances:
            needed += [tolerance, Count(tolerance)]
        for bounds in self.roles.bounds.get(model, ()):
            needed += vars(IntervalTerms.of(bounds)).values()
        return distinct_terms(needed)

    @property
    def shape(self) -> tuple[int, int]:
        """Blocks form a grid: stretches of time by groups, or by random lots of rows where there is neither."""
        if self.roles.clusters:
            return TIME_BLOCKS if self.roles.time else 1, GROUP_BLOCKS
        return (TIME_BLOCKS, 1) if self.roles.time else (1, ROW_BLOCKS)

    def placed(self, rows: pl.DataFrame, part: str) -> pl.DataFrame:
        """Add each row's BLOCK in that grid, and what the scaled losses divide by."""
        rows = rows.with_columns(pl.Series(BLOCK, self._blocks(rows, part)))
        if self.history is None or self.sizes is None:
            return rows
        sizes = rows.select(SERIES).join(self.sizes.select(SERIES, SIZE), on=SERIES, how="left", maintain_order="left")
        return self.history.with_scales(rows).with_columns(sizes[SIZE])

    def _blocks(self, rows: pl.DataFrame, part: str) -> Array:
        across, clusters = self.shape[1], self.roles.clusters
        if self.history and self.roles.group:
            scrambled = rows[SERIES].to_numpy()
        else:
            scrambled = fingerprint(rows, clusters) if clusters else scramble(rows[ROW].to_numpy())
        block: Array = (scrambled & np.uint64(across - 1)).view(np.int64)
        if self.history:
            block += across * np.searchsorted(self.time_edges[part], self.history.timing.origins(rows), "right")
        elif not self.roles.clusters and (row := rows[ROW].to_numpy()).min() < OWN_BLOCKS:
            block = np.where(row < OWN_BLOCKS, row, block)
        return block

    def trained_on(self, rows: pl.DataFrame) -> pl.DataFrame:
        """In a backtest, the history from the first cutoff on is no training data: each cutoff knew only part of it."""
        if self.roles.backtest and self.history and self.history.scales is not None:
            return rows.filter(~self.history.after_first_cutoff(rows))
        return rows


def distinct_terms(keys: Iterable[Hashable]) -> tuple[Term, ...]:
    return tuple(cast(Term, key) for key in dict.fromkeys(keys) if key not in (N, WEIGHT))
