"""The one pass over all rows. A tally stays small however many it has seen, and two tallies add."""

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
from anygood.roles import LAST_FOLD, OWN, ROW
from anygood.tally.bottom_k import BottomK, fingerprint, scramble
from anygood.tally.first_pass import ERROR, PAST, SAMPLE_ROWS, with_series
from anygood.tally.plan import BLOCK, Plan
from anygood.tally.screen import TEST, TRAIN, Counts, screen, weights
from anygood.tally.segments import SegmentSums
from anygood.tally.series_tally import SeriesTally
from anygood.tally.totals import ActualTotals

# The columns of `twins` and `groups`: the side of the split, and how many rows are alike on that side.
IN_TEST = OWN + "in test"
COUNT = OWN + "count"


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.counts = Counts()
        self.rows: Counter[str] = Counter()
        self.trained = ActualTotals()
        # By part and model: the sums of each block, and the largest miss.
        self.sums: dict[tuple[str, str], Sums] = {}
        self.largest_miss: dict[tuple[str, str], float] = {}
        # By model and column.
        self.segments: dict[tuple[str, str], SegmentSums] = {}
        self.samples = {part: BottomK(SAMPLE_ROWS) for part in (TRAIN, TEST)}
        self.worst = {model: BottomK(plan.worst) for model in plan.roles.predicted}
        # Chosen by hash, so that the copies of a case, and the rows of a group, are kept or dropped together.
        self.twins = BottomK(SAMPLE_ROWS, [IN_TEST])
        self.groups = BottomK(SAMPLE_ROWS, [IN_TEST])
        # The first and the last time of the judged rows.
        self.period: list[Any] = []
        self.totals = {level.name: level.empty() for level in plan.levels}
        # Where a pass over whole series has made this, it is put here afterwards.
        self.series = SeriesTally(plan)

    def add(self, batch: pl.DataFrame) -> None:
        plan, roles = self.plan, self.plan.roles
        for part, rows in self._parts(with_series(batch, roles)).items():
            scrambled = scramble(rows[ROW].to_numpy())
            rows = plan.with_scales(rows) if part == TEST else rows
            rows = rows.with_columns(pl.Series(BLOCK, plan.blocks(rows, part, scrambled)))
            self.rows[part] += rows.height
            self.samples[part].offer(rows, scrambled)
            if part == TRAIN:
                self.trained += ActualTotals.of(rows, roles)
            else:
                self._add_judged(rows)
            if roles.split:
                self._add_overlap(rows, part == TEST)
            for model, column in roles.predicted.items():
                with np.errstate(all="ignore"):
                    if part == TEST:
                        self.worst[model].offer(rows, -self._add_model(model, part, rows))
                    elif rows[column].count() and (predicted := rows.filter(pl.col(column).is_finite())).height:
                        self._add_model(model, part, plan.with_scales(predicted))

    def _parts(self, batch: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """In a backtest, the history from the first cutoff on is no training data: each cutoff knew only part of it."""
        parts, history = screen(batch, self.plan.roles, self.counts), self.plan.history
        if TRAIN in parts and history and history.scales is not None and self.plan.roles.backtest:
            later = history.after_first_cutoff(parts[TRAIN])
            self.rows[PAST] += int(later.sum())
            parts[TRAIN] = parts[TRAIN].filter(~later)
        return {part: rows for part, rows in parts.items() if rows.height}

    def _add_judged(self, rows: pl.DataFrame) -> None:
        plan, roles = self.plan, self.plan.roles
        for level in plan.levels:
            level.add(self.totals[level.name], rows, roles)
        if history := plan.history:
            self._extend_period([rows[roles.time[0]].min(), rows[roles.time[0]].max()])
            if history.complete or not history.exact:
                self.series.add(history.with_guesses(rows))

    def _add_model(self, model: str, part: str, rows: pl.DataFrame) -> Array:
        """Add one model's terms to their blocks and segments, and give its misses."""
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
        return pairs.miss

    def _add_overlap(self, rows: pl.DataFrame, test: bool) -> None:
        roles, folded = self.plan.roles, LAST_FOLD in rows.columns
        if folded and not test:
            return
        counts = pl.DataFrame({IN_TEST: rows[LAST_FOLD] if folded else test, COUNT: np.ones(rows.height, np.int64)})
        if roles.group and not roles.time:
            self.groups.offer(counts, fingerprint(rows, roles.group))
        if self.plan.twin_columns:
            actual = pl.col(roles.actual)
            squared = rows.select(**{ERROR + name: (actual - pl.col(p)) ** 2 for name, p in roles.predicted.items()})
            self.twins.offer(counts.hstack(squared), fingerprint(rows, [*self.plan.twin_columns, roles.actual]))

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
        for mine, theirs in zip(self._selections(), other._selections(), strict=True):
            mine.merge(theirs)

    def _selections(self) -> list[BottomK]:
        return [*self.samples.values(), *self.worst.values(), *self.totals.values(), self.twins, self.groups]
