"""The parts of a report as data frames."""

from collections.abc import Iterable
from dataclasses import asdict
from operator import attrgetter
from typing import Any

import polars as pl

from anygood.forks import claim_polars
from anygood.result import Result, Series

SERIES_FIELDS = attrgetter(*Series.__slots__)
ESTIMATE = {"value": pl.Float64, "low": pl.Float64, "high": pl.Float64, "reason": pl.String, "approximate": pl.Boolean}


class ReportTables:
    _result: Result

    @property
    def result(self) -> Result:
        """Everything that the report says, as frozen dataclasses."""
        return self._result

    @property
    def metrics(self) -> pl.DataFrame:
        """Every score with its 95% interval: one row for each model, part (all, train or test) and metric."""
        rows = [
            {"model": name, "part": part, "n": scores.n, "metric": metric, **asdict(estimate)}
            for name, model in self.result.models.items()
            for part, scores in model.metrics.items()
            for metric, estimate in scores.values.items()
        ]
        return _frame(rows, {"model": pl.String, "part": pl.String, "n": pl.Int64, "metric": pl.String, **ESTIMATE})

    @property
    def baselines(self) -> pl.DataFrame:
        """Guesses that need no model. `gain` is the share of a guess's error, or cost, that the model removes."""
        rows = [
            row | row["gain"] | {"value": row["value"], "gain": row["gain"]["value"]} for row in self._each("baselines")
        ]
        words = dict.fromkeys(("model", "name", "metric"), pl.String)
        return _frame(rows, {**words, "n": pl.Int64, **_floats("value model_value gain low high"), "fair": pl.Boolean})

    @property
    def worst(self) -> pl.DataFrame:
        """The worst rows. Their shown columns are in the struct `columns`."""
        rows = self._each("worst")
        table = _frame(rows, {"model": pl.String, "row": pl.Int64, **_floats("actual predicted error cost")})
        others = [name for name in ("id", "columns") if any(row[name] not in (None, {}) for row in rows)]
        return table.with_columns(pl.Series(name, [row[name] for row in rows], strict=False) for name in others)

    @property
    def segments(self) -> pl.DataFrame:
        """The scores in each category or band of the `by` columns."""
        rows = [
            {"model": name, "column": column, **vars(segment)}
            for name, model in self.result.models.items()
            for column, segments in model.segments.items()
            for segment in segments
        ]
        words = dict.fromkeys(("model", "column", "label"), pl.String)
        return _frame(
            rows,
            {
                **words,
                "n": pl.Int64,
                **_floats("bias spread mae rmse mape wape cost total_cost loss value_added actual_to_expected"),
            },
        )

    @property
    def series(self) -> pl.DataFrame:
        """Every series' scores, with the most avoidable error first for each model."""
        rows = [(name, *SERIES_FIELDS(each)) for name, model in self.result.models.items() for each in model.series]
        words = dict.fromkeys(("model", "label", "rule", "cause"), pl.String)
        kinds = words | {"n": pl.Int64, "sure": pl.Boolean, "intermittent": pl.Boolean}
        claim_polars()
        return pl.DataFrame(
            rows, {name: kinds.get(name, pl.Float64) for name in ("model", *Series.__slots__)}, orient="row"
        )

    @property
    def totals(self) -> pl.DataFrame:
        """The scores of the sums at each `total` level: one row for each model, level and metric."""
        rows = [
            {"model": name, "level": level, "n": scores.n, "metric": metric, **asdict(estimate)}
            for name, model in self.result.models.items()
            for level, scores in model.totals.items()
            for metric, estimate in scores.values.items()
        ]
        return _frame(rows, {"model": pl.String, "level": pl.String, "n": pl.Int64, "metric": pl.String, **ESTIMATE})

    @property
    def quantiles(self) -> pl.DataFrame:
        """The share of actual values at or below each of a model's quantiles, and its pinball loss."""
        words = dict.fromkeys(("model", "column"), pl.String)
        return _frame(self._each("quantiles"), {**words, **_floats("level share_below low high pinball")})

    @property
    def tenths(self) -> pl.DataFrame:
        """For amounts: actual over expected, and the lift, in each tenth of the predictions."""
        rows = [row | {"actual_to_expected": row["actual_to_expected"]["value"]} for row in self._each("tenths")]
        return _frame(
            rows, {"model": pl.String, "n": pl.Int64, **_floats("low high actual predicted actual_to_expected lift")}
        )

    @property
    def drivers(self) -> pl.DataFrame:
        """For `fit` and `model=`: how much the deciding metric rises when each column is shuffled."""
        rows = [row | row["importance"] | {"importance": row["importance"]["value"]} for row in self._each("drivers")]
        words = dict.fromkeys(("model", "column"), pl.String)
        return _frame(rows, {**words, **_floats("importance low high"), "stands_in_for": pl.List(pl.String)})

    @property
    def within(self) -> pl.DataFrame:
        """The share of rows within each tolerance, and the number outside it."""
        rows = [row | {"tolerance": str(row["tolerance"])} for row in self._each("within")]
        return _frame(
            rows, {"model": pl.String, "tolerance": pl.String, **_floats("share low high"), "outside": pl.Int64}
        )

    @property
    def ranges(self) -> pl.DataFrame:
        """Where the actual value is likely to fall, for each prediction given with `at`.

        A weak segment has a row of its own, with a `label`, after the row for all.
        """
        rows = [{"model": row["model"], **each} for row in self._each("ranges") for each in (row, *row["segments"])]
        numbers = _floats("at low high level mape_in_units")
        return _frame(rows, {"model": pl.String, **numbers, "extrapolated": pl.Boolean, "label": pl.String})

    @property
    def comparison(self) -> pl.DataFrame:
        """Each pair of models: `a` minus `b` in the deciding metric, and the winner unless it is too close to call."""
        rows = [
            vars(pair) | vars(pair.difference) | {"difference": pair.difference.value}
            for pair in self.result.comparison
        ]
        words = dict.fromkeys(("a", "b", "metric"), pl.String)
        won = dict.fromkeys(("series_won_by_a", "series_won_by_b"), pl.Int64)
        return _frame(rows, {**words, **_floats("difference low high"), "winner": pl.String, **won})

    def _each(self, table: str) -> list[dict[str, Any]]:
        models = self.result.models.items()
        return [{"model": name, **asdict(row)} for name, model in models for row in getattr(model, table)]


def _floats(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), pl.Float64)


def _frame(rows: Iterable[dict[str, Any]], schema: dict[str, Any]) -> pl.DataFrame:
    claim_polars()
    return pl.DataFrame([[row[name] for name in schema] for row in rows], schema, orient="row")
