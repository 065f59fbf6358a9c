"""The sums over all rows. A tally stays small however many it has seen, and two tallies add."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.metrics.pairs import Pairs, centre_of
from anygood.metrics.sums import WEIGHT, N, Sums
from anygood.metrics.terms import weighted
from anygood.tally.first_pass import PAST
from anygood.tally.narrow import with_series
from anygood.tally.plan import BLOCK, Plan
from anygood.tally.screen import TEST, TRAIN, Counts, screen, weights
from anygood.tally.segments import SegmentSums
from anygood.tally.selections import Selections
from anygood.tally.series_tally import SeriesTally
from anygood.tally.totals import ActualTotals


class Tally:
    def __init__(self, plan: Plan, selections: Selections | None = None) -> None:
        """It fills the `selections` that it is given. Those of a first pass are put here afterwards."""
        self.plan = plan
        self.selecting, self.selections = selections is not None, selections or Selections(plan.roles)
        self.counts = Counts()
        self.rows: Counter[str] = Counter()
        self.trained = ActualTotals()
        # By part and model: the sums of each block, and the largest miss.
        self.sums: dict[tuple[str, str], Sums] = {}
        self.largest_miss: dict[tuple[str, str], float] = {}
        # By model and column.
        self.segments: dict[tuple[str, str], SegmentSums] = {}
        # The first and the last time of the judged rows.
        self.period: list[Any] = []
        self.totals = {level.name: level.empty() for level in plan.levels}
        # Where a pass over whole series has made this, it is put here afterwards.
        self.series = SeriesTally(plan)

    def add(self, batch: pl.DataFrame) -> None:
        roles = self.plan.roles
        for part, rows in self._parts(with_series(batch, roles)).items():
            self.rows[part] += rows.height
            if self.selecting:
                self.selections.add(part, rows)
            if part == TRAIN:
                self.trained += ActualTotals.of(rows, roles)
            with np.errstate(all="ignore"):
                (self._add_judged if part == TEST else self._add_trained)(rows)

    def _parts(self, batch: pl.DataFrame) -> dict[str, pl.DataFrame]:
        parts = screen(batch, self.plan.roles, self.counts)
        if TRAIN in parts:
            known = self.plan.trained_on(parts[TRAIN])
            self.rows[PAST] += parts[TRAIN].height - known.height
            parts[TRAIN] = known
        return {part: rows for part, rows in parts.items() if rows.height}

    def _add_trained(self, rows: pl.DataFrame) -> None:
        models = {model: column for model, column in self.plan.roles.predicted.items() if rows[column].count()}
        rows = self.plan.placed(rows, TRAIN) if models else rows
        for model, column in models.items():
            if (predicted := rows.filter(pl.col(column).is_finite())).height:
                self._add_model(model, TRAIN, predicted)

    def _add_judged(self, rows: pl.DataFrame) -> None:
        plan, roles = self.plan, self.plan.roles
        rows = plan.placed(rows, TEST)
        for model in roles.predicted:
            self._add_model(model, TEST, rows)
        for level in plan.levels:
            level.add(self.totals[level.name], rows, roles)
        if history := plan.history:
            self._extend_period([rows[roles.time[0]].min(), rows[roles.time[0]].max()])
            if history.complete or not history.exact:
                self.series.add(history.with_guesses(rows))

    def _add_model(self, model: str, part: str, rows: pl.DataFrame) -> None:
        """Add one model's terms to their blocks and segments."""
        plan, roles = self.plan, self.plan.roles
        actual, block = rows[roles.actual].to_numpy(), rows[BLOCK].to_numpy()
        weight = weights(rows, roles) if roles.weight else None
        centre = centre_of(actual, weight)
        pairs = Pairs.of(actual, rows[roles.predicted[model]].to_numpy(), rows, centre)
        pairs = replace(pairs, error_centre=centre_of(pairs.error, weight))

        blocks = int(np.prod(plan.shape))
        n = np.bincount(block, minlength=blocks).astype(float)
        sums: dict[Hashable, Array] = {N: n, WEIGHT: n if weight is None else np.bincount(block, weight, blocks)}
        segment_terms = plan.segment_terms if plan.segmenters and part == TEST else ()
        by_row: dict[Hashable, Array] = {}
        for term in plan.terms(model, part):
            values = weighted(term, pairs, weight)
            sums[term] = np.zeros(blocks) if values is None else np.bincount(block, values, blocks)
            if term in segment_terms:
                by_row[term] = np.zeros(rows.height) if values is None else values.astype(float, copy=False)
        self._add_sums((part, model), Sums(sums, centre, pairs.error_centre), float(pairs.miss.max()))
        if by_row:
            by_row |= {N: np.ones(rows.height), WEIGHT: weights(rows, roles)}
            for segmenter in plan.segmenters:
                self._add_segments((model, segmenter.name), segmenter.sums(rows, by_row))

    def _add_sums(self, key: tuple[str, str], sums: Sums, largest_miss: float) -> None:
        self.largest_miss[key] = max(largest_miss, self.largest_miss.get(key, 0.0))
        with np.errstate(all="ignore"):
            self.sums[key] = self.sums[key] + sums if key in self.sums else sums

    def _add_segments(self, key: tuple[str, str], sums: SegmentSums) -> None:
        self.segments[key] = self.segments[key] + sums if key in self.segments else sums

    def _extend_period(self, times: list[Any]) -> None:
        known = sorted(time for time in self.period + times if time is not None)
        self.period = known[:1] + known[-1:]

    def merge(self, other: "Tally") -> None:
        self.counts.merge(other.counts)
        self.rows += other.rows
        self.trained += other.trained
        self._extend_period(other.period)
        self.series.merge(other.series)
        for key, sums in other.sums.items():
            self._add_sums(key, sums, other.largest_miss[key])
        for key, segments in other.segments.items():
            self._add_segments(key, segments)
        for name, totals in self.totals.items():
            totals.merge(other.totals[name])
        if self.selecting:
            self.selections.merge(other.selections)
