"""Notices a table in which several models' rows stand below one another, and would be pooled into one score."""

import shlex

import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing
from anygood.hashing import fingerprint
from anygood.reading.names import words
from anygood.reading.roles.long import MOST_MODELS
from anygood.reading.roles.naming import says_key
from anygood.reading.tables.table import Table
from anygood.roles import Roles

_MODEL_WORDS = {"model", "models", "method", "algorithm", "algo", "estimator", "regressor", "learner", "forecaster"}
_MODEL_WORDS |= {"wflow", "modell", "modele", "modelo", "modello", "модель", "模型", "モテル"}
# So many cases are compared, chosen by their hash so that each model keeps the same ones.
_CASES = 2_000
# One shared value is no evidence.
_FEWEST_CASES = 2
# Models that lack a few cases still have this share of them in common.
_SHARED = 0.8
# Values such as ratings recur under any label. They tell cases apart only if at least this share of them differ.
_DISTINCT = 0.9
_LABELS_NAMED = 3


def refuse_stacked_models(table: Table, roles: Roles) -> None:
    """Ask about a column that is named for models, if its labels all have the same cases. Makes of car do not."""
    if len(roles.predicted) != 1:
        return
    chosen = {*roles.by, *roles.group, *roles.time}
    for column in roles.features:
        if column in chosen or _MODEL_WORDS.isdisjoint(words(column)) or table.head[column].n_unique() > MOST_MODELS:
            continue
        ids = [name for name in (roles.id, *filter(says_key, roles.features)) if name and name != column]
        # The time or an id tells apart cases with equal values, but may also be the model's own.
        placed = list(dict.fromkeys([roles.actual, *roles.when, *roles.group]))
        keys = [[roles.actual], placed, list(dict.fromkeys([*placed, *ids]))]
        for counts in _case_counts(table, column, keys):
            if _have_same_cases(counts):
                labels = listing(map(repr, counts["label"].unique().sort()), _LABELS_NAMED)
                name = shlex.quote(column)
                raise InputError(
                    f"Is each label of column {column!r} a model? {labels} have the same actual values. "
                    f"Add --model-column {name} to compare them, or --by {name} to judge all the rows as one model's."
                )


def _case_counts(table: Table, column: str, keys: list[list[str]]) -> list[pl.DataFrame]:
    """For each key, count the rows of each label and case. The whole table is read, as one model may fill a block."""
    keys = [key for place, key in enumerate(keys) if key not in keys[:place]]
    counts: dict[int, pl.DataFrame] = {}

    def take(batch: pl.DataFrame) -> None:
        rows = batch.drop_nulls([column, keys[0][0]])
        for place, key in enumerate(keys):
            cases = pl.DataFrame({"label": rows[column], "case": fingerprint(rows, key)})
            cases = cases.with_columns(rows=pl.lit(1, pl.Int64))
            cases = pl.concat([counts.get(place, cases.clear()), cases])
            kept = pl.col("case") <= pl.col("case").unique().bottom_k(_CASES).max()
            counts[place] = cases.filter(kept).group_by("label", "case").agg(pl.col("rows").sum())

    while (done := table.scan(take, [column, *keys[-1]])).retyped:
        table = done.table
        counts.clear()
    return list(counts.values())


def _have_same_cases(counts: pl.DataFrame) -> bool:
    """Say whether most labels have the cases of the fullest one."""
    if not 1 < counts["label"].n_unique() <= MOST_MODELS:
        return False
    fullest, *others = sorted(counts.sort("label", "case").partition_by("label"), key=len, reverse=True)
    if fullest.height < _FEWEST_CASES:
        return False
    tells_cases_apart = fullest.height >= _DISTINCT * float(fullest["rows"].sum())

    def repeats_fullest(cases: pl.DataFrame) -> bool:
        if tells_cases_apart:
            return bool(cases["case"].is_in(fullest["case"].implode()).sum() >= _SHARED * fullest.height)
        return cases.drop("label").equals(fullest.drop("label"))

    return sum(map(repeats_fullest, others)) >= len(others) / 2
