"""Puts a report together from a tally."""

from collections.abc import Callable, Iterator

import polars as pl

from anygood.figure_data.collect import with_figures
from anygood.judging.about import Origin
from anygood.judging.judge import judge, samples_of
from anygood.judging.scored_rows import scored_rows
from anygood.options import Options
from anygood.report import Report
from anygood.tally.tally import Tally
from anygood.training import Training


def report_of(
    tally: Tally, options: Options, training: Training, origin: Origin, batches: Callable[[], Iterator[pl.DataFrame]]
) -> Report:
    """`batches` reads the judged table again, for an export of its rows."""
    test, train = samples_of(tally)
    result = with_figures(judge(tally, test, train, options, training, origin), test, train)

    def rows() -> Iterator[pl.DataFrame]:
        return scored_rows(batches(), result, test, training)

    return Report(result, models=training.models, inputs=origin.paths, scored_rows=rows)
