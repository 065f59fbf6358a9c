"""What a report on a case must say, worked out with NumPy in extended precision."""

import math
from dataclasses import dataclass

import numpy as np

# Agreement is to this share of a score, or of the terms that cancel in it.
CLOSE = 1e-7
# A miss or a weight may be too large for a score to be computed, or too small to count once it is squared.
OVERFLOWS = 1e300
VANISHES = 1e-140


@dataclass(frozen=True)
class Judged:
    """The rows that one model is scored on. `mask` marks them in the table."""

    mask: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray
    weight: np.ndarray

    def where(self, inside):
        return Judged(self.mask, self.actual[inside], self.predicted[inside], self.weight[inside])


def numbers(column):
    return column.cast(float).to_numpy().astype(np.longdouble)


def judged_rows(case, report):
    """Give each model's rows. Those of `fit` come from its export, as it makes the predictions and the split."""
    table, options, models = case.table, case.options, list(report.result.models)
    split = options.get("split_column")
    if case.command == "check":
        actual, predicted = options["actual"], dict(zip(models, options["predicted"], strict=True))
    else:
        table, actual = report.rows, options["target"]
        predicted = {name: f"{name}_predicted" if len(models) > 1 else "predicted" for name in models}
        split = "split" if "split" in table.columns else split
    weight = numbers(table[options["weight"]]) if "weight" in options else np.ones(table.height, np.longdouble)
    rates = [options[name] for name in ("cost_over", "cost_under") if isinstance(options.get(name), str)]
    mask = np.isfinite(weight) & (weight > 0)
    for name in (actual, *predicted.values(), *rates):
        mask &= np.isfinite(numbers(table[name]))
    if split:
        mask &= table[split].eq_missing("test").to_numpy()
    return table, {
        model: Judged(mask, numbers(table[actual])[mask], numbers(table[column])[mask], weight[mask])
        for model, column in predicted.items()
    }


def point_scores(rows):
    """Give each score, NaN where it is undefined, with the size to which its rounding is relative."""
    actual, weight = rows.actual, rows.weight
    error = actual - rows.predicted

    def mean(values):
        return (weight * values).sum() / weight.sum()

    mae, mse, size = mean(abs(error)), mean(error**2), mean(abs(actual))
    centred = actual - actual[weight.argmax()]
    unexplained = mse / mean((centred - mean(centred)) ** 2) if np.ptp(actual) else np.nan
    mape = 100 * mean(abs(error / actual)) if actual.all() else np.nan
    wape = 100 * mae / size if size else np.nan
    return {
        "mae": (mae, mae),
        "rmse": (np.sqrt(mse), np.sqrt(mse) + VANISHES / CLOSE * (mae < VANISHES)),
        "bias": (mean(error), mae),
        "mape": (mape, mape),
        "wape": (wape, wape),
        "r2": (1 - unexplained, 1 + unexplained),
    }


def check_scores(found, rows, place):
    """`found` maps the names of scores to their values, and may hold fewer than are known here."""
    largest = max(abs(rows.actual).max(), abs(rows.predicted).max()) ** 2 * max(1, rows.weight.sum())
    for name, (expected, size) in point_scores(rows).items():
        if name not in found:
            continue
        if found[name] is None:
            excused = np.isnan(expected) or max(largest, abs(expected) * max(1, rows.weight.sum())) > OVERFLOWS
            assert excused, f"{place}: {name} is missing, and should be {expected}"
        else:
            assert abs(found[name] - expected) <= CLOSE * size, f"{place}: {name} is {found[name]}, not {expected}"


def check_segments(segments, column, rows, place):
    """Bands are found again by their ends. Categories are in the order of their values, with blanks last."""
    column = column.fill_nan(None) if column.dtype.is_float() else column
    values = column.filter(rows.mask)
    blank = values.is_null().to_numpy()
    if any(segment.low is not None for segment in segments):
        cells, bands = values.to_list(), [segment for segment in segments if segment.low is not None]
        members = [np.array([v is not None and band.low <= v <= band.high for v in cells]) for band in bands]
    else:
        members = [values.eq_missing(value).to_numpy() for value in values.drop_nulls().unique().sort()]
    if blank.any():
        members.append(blank)
    assert [segment.n for segment in segments] == [inside.sum() for inside in members], f"{place}: sizes differ"
    assert sum(segment.n for segment in segments) == len(values), f"{place}: rows are lost"
    for segment, inside in zip(segments, members, strict=True):
        check_scores(vars(segment), rows.where(inside), f"{place}, {segment.label}")


def check_interval(found, lower, upper, rows):
    ends = np.array([numbers(lower)[rows.mask], numbers(upper)[rows.mask]])
    known = ~np.isnan(ends).any(axis=0)
    assert len(found) == known.any(), "an interval is lost"
    for interval in found:
        (low, high), rows = np.sort(ends[:, known], axis=0), rows.where(known)
        coverage = np.average((low <= rows.actual) & (rows.actual <= high), weights=rows.weight)
        width = np.average(high - low, weights=rows.weight)
        assert interval.n == known.sum()
        assert math.isclose(interval.coverage.value, coverage, abs_tol=CLOSE), f"coverage should be {coverage}"
        if interval.width.value is None:
            assert not width * max(1, rows.weight.sum()) < OVERFLOWS, f"width should be {width}"
        else:
            assert math.isclose(interval.width.value, width, rel_tol=CLOSE), f"width should be {width}"


def check_numbers(case, report):
    counted, options = report.result.rows, case.options
    given = case.table.height + (options["train"].height if "train" in options else 0)
    assert counted.read == given, f"{counted.read} rows were read of {given}"
    assert counted.used + sum(each.count for each in counted.excluded) == given
    with np.errstate(all="ignore"):
        table, by_model = judged_rows(case, report)
        for name, rows in by_model.items():
            model = report.result.models[name]
            assert model.scores.n == rows.mask.sum(), f"{model.scores.n} rows were judged of {rows.mask.sum()}"
            check_scores({metric: each.value for metric, each in model.scores.values.items()}, rows, name)
            for metric, each in model.scores.values.items():
                assert each.low is None or each.low <= each.value <= each.high, f"{metric} is outside its interval"
            for column in options.get("by", ()):
                check_segments(model.segments[column], table[column], rows, f"{name} by {column}")
            if "lower" in options:
                check_interval(model.own_intervals, table[options["lower"]], table[options["upper"]], rows)
