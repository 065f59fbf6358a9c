"""The input's rows, each with its error, cost and range."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.limits import Limits
from anygood.measures.sample import Sample
from anygood.measures.segment_ranges import SegmentRanges, learn_segment_ranges, outcomes_of, places_of
from anygood.metrics.pairs import Pairs
from anygood.result import Margin, Result
from anygood.roles import OWN, SPLIT
from anygood.tally.screen import TRAIN
from anygood.training import Training


def scored_rows(
    batches: Iterator[pl.DataFrame], result: Result, test: Sample, training: Training, target: str
) -> Iterator[pl.DataFrame]:
    """Keep every row, also one that was left out of the scores: a prediction alone is enough for a range.

    The added columns start with `target`.
    """
    plan = test.plan
    ranges = {
        name: ranges_of(test, name, model.margin) for name, model in result.models.items() if model.margin.typical
    }
    roles = plan.roles
    for batch in batches:
        if training.cross_validated:
            batch = batch.filter(pl.col(SPLIT).ne_missing(TRAIN))
        added: dict[str, Array | pl.Series] = {}
        if training.split not in (None, "none", "column"):
            added["split"] = batch[SPLIT].cast(pl.String)
        actual = batch[roles.actual].to_numpy()
        for model, column in roles.predicted.items():
            predicted, prefix = batch[column].to_numpy(), f"{model}_" if len(roles.predicted) > 1 else ""
            with np.errstate(all="ignore"):
                values = {"predicted": predicted} if column.startswith(OWN) else {}
                values |= {"error": actual - predicted, "squared_error": (actual - predicted) ** 2}
                if plan.cost:
                    values["cost"] = plan.cost(Pairs.of(actual, predicted, batch))
                if learned := ranges.get(model):
                    places = places_of(batch, learned.segments)
                    values["range_low"], values["range_high"] = learned.around(predicted, places)
            added |= {prefix + name: np.where(np.isfinite(each), each, np.nan) for name, each in values.items()}
        rows = batch[[n for n in batch.columns if not n.startswith(OWN)]]
        for name, each in ((target + name, each) for name, each in added.items()):
            while name in rows.columns:
                name = "anygood_" + name
            rows = rows.with_columns(pl.Series(name, each, nan_to_null=True))
        yield rows


def ranges_of(test: Sample, model: str, margin: Margin) -> SegmentRanges:
    """Learn again the ranges that the report gives, for the same segments and limits."""
    segments, limits = [each.where for each in margin.segments if each.where], Limits(margin.floor, margin.cap)
    with np.errstate(all="ignore"):
        return learn_segment_ranges(outcomes_of(test, model), places_of(test.rows, segments), segments, limits)
