"""Gives each model of a result the data of the figures that apply to it."""

from dataclasses import replace
from math import isfinite

import numpy as np

from anygood.figure_data.averages import binned_average
from anygood.figure_data.cost import cost_curve
from anygood.figure_data.distribution import miss_histogram, normal_quantiles
from anygood.figure_data.fitted_line import fitted_line
from anygood.figure_data.rows import ModelRows, SharedRows
from anygood.figure_data.scatter import scatter
from anygood.figure_data.terms import terms
from anygood.figure_data.timeline import timeline
from anygood.figure_data.variable import DrawnVariable
from anygood.measures.baselines import toughest
from anygood.measures.sample import Sample
from anygood.result import ModelResult, Result
from anygood.result.figures import ActualByPrediction, ErrorsByPrediction, FigureData, SeriesCourse

# Errors under this share of the largest actual value are the rounding of floats.
ROUNDING_NOISE = 1e-13


def with_figures(result: Result, test: Sample, train: Sample | None, series: dict[str, list[SeriesCourse]]) -> Result:
    shared = SharedRows(test, train)
    with np.errstate(all="ignore"):
        models = {
            name: replace(model, figures=_figure_data(ModelRows(shared, name, model), series.get(name, [])))
            for name, model in result.models.items()
        }
    return replace(result, models=models)


def _figure_data(rows: ModelRows, series: list[SeriesCourse]) -> FigureData:
    test, model, actual = rows.shared.test, rows.result, rows.shared.actual
    data = FigureData(
        rows_drawn=test.rows.height,
        total_rows=int(test.total_rows),
        test_rows_only=rows.shared.train is not None,
        exact=_largest(rows.error) <= ROUNDING_NOISE * _largest(actual),
        toughest_baseline=_toughest_baseline(model),
    )
    data = replace(
        data,
        predicted_vs_actual=ActualByPrediction(scatter(rows.predicted, actual, rows.error)),
        fitted_line=fitted_line(rows),
        timeline=timeline(rows),
        terms=terms(rows),
        series=series,
    )
    if data.exact:
        return data
    rmse = model.scores["rmse"].value
    return replace(
        data,
        residuals=_errors_by_prediction(rows),
        misses=miss_histogram(rows.error, mark=rmse) if rmse else None,
        qq=None if rmse is None else normal_quantiles(rows.error),
        cost=cost_curve(test, rows.name, model) if model.costs else None,
    )


def _largest(variable: DrawnVariable) -> float:
    return float(max(-variable.ordered[0], variable.ordered[-1]))


def _toughest_baseline(model: ModelResult) -> str | None:
    fair = [each for each in model.baselines if each.fair and isfinite(each.value + each.model_value)]
    return toughest(fair).name if fair else None


def _errors_by_prediction(rows: ModelRows) -> ErrorsByPrediction:
    return ErrorsByPrediction(
        rows=scatter(rows.predicted, rows.error, rows.error),
        average=binned_average(rows.predicted, rows.error),
        even=rows.rules_out("shape", "spread"),
    )
