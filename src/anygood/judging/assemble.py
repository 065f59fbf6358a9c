"""Puts a report together from a tally."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from anygood.figure_data.collect import with_figures
from anygood.judging.about import Origin
from anygood.judging.forecasts import AllSeries
from anygood.judging.judge import judge, samples_of
from anygood.judging.new_rows import ranger
from anygood.judging.personal import personal_columns, roles_without, with_numbered_labels
from anygood.judging.reference import read_reference
from anygood.judging.scored_rows import ranges_of, scored_rows
from anygood.measures.sample import Sample
from anygood.options import Options
from anygood.rendering.protected import ProtectedFiles
from anygood.report import Report
from anygood.tally.reducer import Reducer
from anygood.tally.tally import Tally
from anygood.training import Training


def report_of(
    tally: Tally,
    reducer: Reducer,
    options: Options,
    training: Training,
    origin: Origin,
    batches: Callable[[], Iterator[pl.DataFrame]],
) -> Report:
    """`batches` reads the judged table again, for an export of its rows."""
    tally.plan = replace(tally.plan, lines=origin.lines)
    test, train = samples_of(tally)
    personal = personal_columns(test.rows, test.roles, options.columns)
    test, train = _without_people(tally, test, train, personal)
    origin = replace(origin, personal=tuple(personal))
    reference = read_reference(options, tally.plan, test.rows.columns)
    series = AllSeries(tally)
    result = judge(tally, series, test, train, options, training, origin, reference)
    result = with_figures(result, test, train, series.drawn(result, test, train, reducer))

    def rows(prefix: str) -> Iterator[pl.DataFrame]:
        return scored_rows(batches(), result, test, training, prefix)

    margin, ranged = result.models[result.best].margin, None
    if result.best in training.models and margin.typical:
        ranged = ranger(ranges_of(test, result.best, margin), test.rows.schema, options)
    inputs = ProtectedFiles.behind([*origin.sources, options.given.get("reference")])
    return Report(result, models=training.models, inputs=inputs, scored_rows=rows, ranger=ranged)


def _without_people(
    tally: Tally, test: Sample, train: Sample | None, personal: list[str]
) -> tuple[Sample, Sample | None]:
    """Take their roles from the personal columns, so that nothing searches them or names a row by them."""
    tally.plan = replace(tally.plan, roles=roles_without(tally.plan.roles, personal))
    # A guessed group must still tell its series apart.
    groups = [name for name in tally.plan.roles.group if name in personal]
    every, sizes = [test] if train is None else [test, train], tally.plan.sizes
    tables = [*(each.rows for each in every), *([] if sizes is None else [sizes])]
    if sizes is not None:
        tally.plan = tally.series.plan = replace(tally.plan, sizes=with_numbered_labels(sizes, groups, tables))
    judged, *trained = (
        replace(each, plan=tally.plan, rows=with_numbered_labels(each.rows, groups, tables)) for each in every
    )
    return judged, trained[0] if trained else None
