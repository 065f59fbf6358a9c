"""The one pass over all rows. A tally stays small however many it has seen, and two tallies add."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.roles import LAST_FOLD, OWN, ROW
from anygood.tally.bottom_k import BottomK, fingerprint, scramble
from anygood.tally.first_pass import ERROR, SAMPLE_ROWS
from anygood.tally.plan import Plan
from anygood.tally.row_terms import row_terms
from anygood.tally.screen import TEST, TRAIN, Counts, screen, weights
from anygood.tally.segments import SEGMENT_TERMS, add_up
from anygood.tally.terms import Pairs, Sums, centre_of

BLOCK, IN_TEST, COUNT = OWN + "block", OWN + "in test", OWN + "count"


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.counts = Counts()
        # By part and model, the sums of each block.
        self.sums: dict[tuple[str, str], Sums] = {}
        # By part: rows, weight, the weighted sum of the actual values, and how many are negative.
        self.totals: Counter[tuple[str, str]] = Counter()
        # By model and column.
        self.segments: dict[tuple[str, str], pl.DataFrame] = {}
        self.samples = {part: BottomK(SAMPLE_ROWS) for part in (TRAIN, TEST)}
        self.worst = {model: BottomK(plan.worst) for model in plan.roles.predicted}
        # Chosen by hash, so that the copies of a case, and the rows of a group, are kept or dropped together.
        self.twins = BottomK(SAMPLE_ROWS, [IN_TEST])
        self.groups = BottomK(SAMPLE_ROWS, [IN_TEST])
        self.period: list[Any] = []
        self.largest_miss: dict[tuple[str, str], float] = {}

    def add(self, batch: pl.DataFrame) -> None:
        roles = self.plan.roles
        for part, rows in screen(batch, roles, self.counts).items():
            scrambled = scramble(rows[ROW].to_numpy())
            rows = rows.with_columns(pl.Series(BLOCK, self.plan.blocks(rows, part, scrambled)))
            self.samples[part].offer(rows, scrambled)
            past = self.plan.history.look_up(rows, part) if self.plan.history else None
            self.totals[part, "n"] += rows.height
            if part == TRAIN:
                actual, weight = rows[roles.actual].to_numpy(), weights(rows, roles)
                totals = {"weight": weight, "actual": weight * actual, "negative": actual < 0}
                self.totals.update({(part, name): values.sum() for name, values in totals.items()})
            elif roles.time:
                self._extend_period([rows[roles.time[0]].min(), rows[roles.time[0]].max()])
            with np.errstate(all="ignore"):
                for model in roles.predicted:
                    self._add_model(model, part, rows, past)
            if roles.split:
                self._add_overlap(rows, part == TEST)

    def _add_model(self, model: str, part: str, rows: pl.DataFrame, past: pl.DataFrame | None) -> None:
        plan, roles = self.plan, self.plan.roles
        predicted = rows[roles.predicted[model]].to_numpy()
        if part == TRAIN and not (known := np.isfinite(predicted)).all():
            if not known.any():
                return
            rows, predicted, past = rows.filter(known), predicted[known], None if past is None else past.filter(known)
        actual, weight, block = rows[roles.actual].to_numpy(), weights(rows, roles), rows[BLOCK].to_numpy()
        pairs = Pairs(actual, predicted, centre := centre_of(actual))
        pairs.error_centre = centre_of(pairs.error)
        cells = int(np.prod(plan.shape))
        n = np.bincount(block, minlength=cells).astype(float)
        sums = {"n": n, "weight": np.bincount(block, weight, cells) if roles.weight else n}
        by_segment: dict[str, Array] = {"n": np.ones(rows.height), "weight": weight} if plan.cuts else {}
        for name, values in row_terms(plan, model, rows, pairs, past, part == TEST):
            if values is not None and roles.weight and not name.endswith("_n"):
                values = values * weight
            sums[name] = np.zeros(cells) if values is None else np.bincount(block, values, cells)
            if plan.cuts and name in SEGMENT_TERMS:
                by_segment[name] = np.zeros(rows.height) if values is None else values.astype(float, copy=False)
        self._add_sums((part, model), Sums(sums, centre, pairs.error_centre), float(pairs.miss.max()))
        if part == TEST:
            self.worst[model].offer(rows, -pairs.miss)
            for cut in plan.cuts:
                self._add_segments((model, cut.name), cut.sums(rows, by_segment))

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

    def _add_segments(self, key: tuple[str, str], sums: pl.DataFrame) -> None:
        self.segments[key] = add_up([self.segments[key], sums]) if key in self.segments else sums

    def _extend_period(self, times: list[Any]) -> None:
        known = sorted(time for time in self.period + times if time is not None)
        self.period = known[:1] + known[-1:]

    def merge(self, other: "Tally") -> None:
        self.counts.merge(other.counts)
        self.totals.update(other.totals)
        self._extend_period(other.period)
        for key, sums in other.sums.items():
            self._add_sums(key, sums, other.largest_miss[key])
        for key, segments in other.segments.items():
            self._add_segments(key, segments)
        for mine, theirs in zip(self._selections(), other._selections(), strict=True):
            mine.merge(theirs)

    def _selections(self) -> list[BottomK]:
        return [*self.samples.values(), *self.worst.values(), self.twins, self.groups]
