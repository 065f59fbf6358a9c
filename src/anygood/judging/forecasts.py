"""Scores every series of every model, and words what stands out among them."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from anygood.arrays import Array
from anygood.figure_data.series import LABEL, series_courses
from anygood.formatting import Unit, cell, listing, series_bias
from anygood.measures.sample import Sample
from anygood.measures.series import ErrorSeries
from anygood.measures.series_scores import series_scores
from anygood.result import Baseline, Result, Series
from anygood.result.figures import SeriesCourse
from anygood.roles import SERIES
from anygood.tally.reducer import Reducer
from anygood.tally.series_sizes import SUM_SIZE
from anygood.tally.tally import Tally

# The summary names this many series.
NAMED_SERIES = 3


@dataclass(frozen=True)
class AllSeries:
    tally: Tally

    @cached_property
    def _table(self) -> pl.DataFrame:
        return self.tally.series.table()

    @cached_property
    def _labels(self) -> list[str]:
        roles = self.tally.plan.roles
        if not roles.group:
            return [roles.actual]
        return [" / ".join(map(cell, row)) for row in self._table.select(roles.group).iter_rows()]

    def of_model(self, model: str, baselines: list[Baseline], errors: ErrorSeries | None) -> list[Series]:
        plan = self.tally.plan
        if not plan.has_series or plan.history is None or errors is None:
            return []
        sums, fair = self.tally.series.sums_of(model, self._table), {each.name for each in baselines if each.fair}
        return series_scores(
            plan, model, self._table, sums, self._labels, fair, errors.dependence * plan.history.overlaps
        )

    def drawn(
        self, result: Result, test: Sample, train: Sample | None, reducer: Reducer
    ) -> dict[str, list[SeriesCourse]]:
        if len(result.models[result.best].series) < 2:
            return {}
        every = self._table.select(SERIES, SUM_SIZE, pl.Series(LABEL, self._labels))
        return series_courses(result, every, test, train, reducer)

    def losses(self) -> dict[str, Array] | None:
        """Give each model's sum of the deciding loss in each series, where there are several of both."""
        plan = self.tally.plan
        if not (plan.has_series and plan.roles.group) or len(plan.roles.predicted) < 2 or self._table.height < 2:
            return None
        return {
            model: self.tally.series.sums_of(model, self._table)[plan.loss.unscaled] for model in plan.roles.predicted
        }


def fix_first(series: list[Series], baselines: list[Baseline], money: Unit) -> str | None:
    """Name the leading series whose avoidable error is no chance."""
    if not (sure := [each for each in series if each.sure]):
        return None
    rules = {each.name: each.text for each in baselines}

    def named(each: Series) -> str:
        why = series_bias(each.bias, each.too_high) if each.cause == "bias" else f"worse than {rules[str(each.rule)]}"
        saved = "" if each.avoidable_cost is None else f", at least {money(each.avoidable_cost)} avoidable"
        return f"{each.label} ({why}{saved})"

    text = f"Fix first: {listing(map(named, sure[:NAMED_SERIES]))}."
    if more := len(sure[NAMED_SERIES:]):
        text += f" {more:,} more of the {len(series):,} series also {'has' if more == 1 else 'have'} avoidable error."
    return text
