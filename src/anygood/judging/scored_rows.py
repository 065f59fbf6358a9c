"""The input's rows, each with its error, cost and range."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from anygood.judging.judge import Judgement
from anygood.reading import Table
from anygood.roles import OWN, SPLIT
from anygood.tally.screen import TRAIN
from anygood.tally.terms import Array
from anygood.training import Training


def scored_rows(table: Table, judgement: Judgement, training: Training) -> Iterator[pl.DataFrame]:
    """Keep every row, also one that was left out of the scores: a prediction alone is enough for a range."""
    plan = judgement.test.plan
    roles = plan.roles
    for batch in table.batches():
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
                if plan.pricing.given:
                    values["cost"] = plan.pricing.cost(batch, actual, predicted)
                if ranger := judgement.rangers.get(model):
                    values["range_low"], values["range_high"] = ranger.around(predicted)
            added |= {prefix + name: np.where(np.isfinite(each), each, np.nan) for name, each in values.items()}
        rows = batch[[n for n in batch.columns if not n.startswith(OWN)]]
        for name, each in added.items():
            while name in rows.columns:
                name = "anygood_" + name
            rows = rows.with_columns(pl.Series(name, each, nan_to_null=True))
        yield rows
