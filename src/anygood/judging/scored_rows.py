"""The input's rows, each with its error, cost and range."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from anygood.arrays import Array
from anygood.measures.ranges import learn_range
from anygood.measures.sample import Sample
from anygood.metrics.pairs import Pairs
from anygood.result import Result
from anygood.roles import OWN, SPLIT
from anygood.tally.screen import TRAIN
from anygood.training import Training


def scored_rows(
    batches: Iterator[pl.DataFrame], result: Result, test: Sample, training: Training
) -> Iterator[pl.DataFrame]:
    """Keep every row, also one that was left out of the scores: a prediction alone is enough for a range."""
    plan = test.plan
    ranges = {name: learn_range(test, name) for name, model in result.models.items() if model.margin.typical}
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
                    values["range_low"], values["range_high"] = learned.around(predicted)
            added |= {prefix + name: np.where(np.isfinite(each), each, np.nan) for name, each in values.items()}
        rows = batch[[n for n in batch.columns if not n.startswith(OWN)]]
        for name, each in added.items():
            while name in rows.columns:
                name = "anygood_" + name
            rows = rows.with_columns(pl.Series(name, each, nan_to_null=True))
        yield rows
