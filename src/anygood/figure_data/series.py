"""The worst and the largest series of each model, beside what happened."""

from typing import Literal

import numpy as np
import polars as pl

from anygood.figure_data.coordinates import MICROSECONDS_A_DAY, points
from anygood.measures.sample import Sample
from anygood.result import ModelResult, Result
from anygood.result.figures import SeriesCourse
from anygood.roles import SERIES
from anygood.tally.courses import IS_JUDGED, MOST_POINTS, PERIODS, POINT, PREDICTED, WHEN, Courses
from anygood.tally.first_pass import ACTUAL, WEIGHT
from anygood.tally.reducer import Reducer
from anygood.tally.screen import TEST, TRAIN
from anygood.tally.series_sizes import SUM_SIZE

WORST = 5
LARGEST = 3
# Only so many of the leading models get their series drawn.
MOST_MODELS = 20
# The history is drawn for twice as long as the forecasts run, and for at least two years of months.
HISTORY_TIMES = 2
FEWEST_IN_HISTORY = 24
LABEL = "label"

Chosen = dict[str, Literal["worst", "largest"]]


def series_courses(
    result: Result, every: pl.DataFrame, test: Sample, train: Sample | None, reducer: Reducer
) -> dict[str, list[SeriesCourse]]:
    """`every` has each series' LABEL, SERIES and SUM_SIZE. The rows are read again only if they are not all at hand."""
    roles, history = test.roles, test.plan.history
    assert history is not None
    largest = every.sort(SUM_SIZE, descending=True, maintain_order=True)[LABEL].head(LARGEST).to_list()
    leading = dict.fromkeys([result.best, *result.decision.ranking[:MOST_MODELS]])
    wanted = {name: _chosen(result.models[name], largest) for name in leading}
    labels = {label for chosen in wanted.values() for label in chosen}
    rows = {each.label: each.n for each in result.models[result.best].series if each.label in labels}
    # One point is spare, as a series may start in the middle of one.
    periods = {label: int(np.ceil(n / history.overlaps / (MOST_POINTS - 1))) for label, n in rows.items()}
    keys = dict(every.filter(pl.col(LABEL).is_in(labels)).select(LABEL, SERIES).iter_rows())
    table = pl.DataFrame(
        [(keys[label], periods[label]) for label in keys], {SERIES: pl.UInt64, PERIODS: pl.Int64}, orient="row"
    )

    column, dated, when = _axis(test)
    courses = Courses(roles, history.clock, table, when)
    if test.complete and (train is None or train.complete):
        for part, sample in ((TRAIN, train), (TEST, test)):
            if sample:
                courses.add_part(sample.rows, part)
    else:
        courses = reducer.reduce(courses, test.plan.narrow)
    drawn = {label: _means(courses.points[0].filter(pl.col(SERIES) == key)) for label, key in keys.items()}

    def course(model: str, label: str) -> SeriesCourse:
        whole, judged = drawn[label]
        return SeriesCourse(
            label=label,
            chosen_as=wanted[model][label],
            column=column,
            dated=dated,
            periods_a_point=periods[label],
            actual=points(whole[WHEN].to_numpy(), whole[ACTUAL].to_numpy()),
            predicted=points(judged[WHEN].to_numpy(), judged[PREDICTED + model].to_numpy()),
        )

    return {
        model: [course(model, each) for each in chosen if drawn[each][1].height] for model, chosen in wanted.items()
    }


def _chosen(model: ModelResult, largest: list[str]) -> Chosen:
    chosen: Chosen = {each.label: "worst" for each in model.series[:WORST]}
    return chosen | {label: "largest" for label in largest if label not in chosen}


def _axis(test: Sample) -> tuple[str, bool, pl.Expr]:
    """Give the name of the axis, whether it counts days, and a row's place on it."""
    time, history = test.roles.time, test.plan.history
    assert history is not None
    if len(time) > 1:
        return "period", False, history.clock.tick() / history.clock.step
    if test.rows.schema[time[0]].is_temporal():
        when = pl.col(time[0]) if test.rows.schema[time[0]] == pl.Date else pl.col(time[0]).dt.replace_time_zone(None)
        return time[0], True, when.dt.epoch("us") / MICROSECONDS_A_DAY
    return time[0], False, pl.col(time[0]).cast(pl.Float64)


def _means(sums: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give the points of a series with its recent history, and the judged ones alone."""
    means = sums.drop_nulls(POINT).with_columns(pl.exclude(SERIES, IS_JUDGED, POINT) / pl.col(WEIGHT))
    judged = means.filter(IS_JUDGED)
    earlier = means.filter(~pl.col(IS_JUDGED), pl.col(POINT) < (judged[POINT].min() or 0))
    return pl.concat([earlier.tail(max(FEWEST_IN_HISTORY, HISTORY_TIMES * judged.height)), judged]), judged
