"""The tables of a workbook, as plain values under their headings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any

from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import LEVELS
from anygood.rendering.numbers import unit_of
from anygood.rendering.tables.checks import OUTCOMES
from anygood.result import Estimate, Miss, ModelResult, Result, Scores

Record = dict[str, Any]

# Fields whose names are not their headings. A heading that ends in (share) is shown as a percentage.
HEADINGS = {
    "n": "Rows",
    "mae": "MAE",
    "rmse": "RMSE",
    "mape": "MAPE (%)",
    "wape": "WAPE (%)",
    "mase": "MASE",
    "rmsse": "RMSSE",
    "r2": "R²",
    "bias": "Bias (actual − predicted)",
    "loss": "Deciding metric",
    "model_value": "Model's value",
    "avoidable": "Avoidable (% of volume)",
    "n_train": "Training rows",
    "n_test": "Test rows",
    "train_rmse": "Training RMSE",
    "validation_rmse": "Validation RMSE",
    "validation_se": "Standard error",
    "mape_in_units": "MAPE there",
    "a": "Model",
    "b": "Less model",
}
SHARES = {"gain", "share", "level", "coverage", "share_below", "share_helped", "value_added", "too_high", "mix"}
SHARES |= {"like_for_like", "share_too_high", "share_too_low"}


def tables(result: Result) -> dict[str, list[Record]]:
    """Give every table that has a row. Each row names its model."""
    sheets: dict[str, list[Record]] = {"Comparison": [_record(each) for each in result.comparison]}
    for title, rows_of in _of_a_model(result).items():
        sheets[title] = [
            {"Model": name} | row for name in result.decision.ranking for row in rows_of(result.models[name])
        ]
    sheets["Requirements"] = [_record(each) for each in result.gates]
    sheets["Notes"] = [{"Note": text} for text in (*result.about.notes, result.decision.why, *result.about.method)]
    return {title: rows for title, rows in sheets.items() if rows}


def _of_a_model(result: Result) -> dict[str, Callable[[ModelResult], Iterable[Record]]]:
    return {
        "Verdicts": _verdict,
        "Findings": _findings,
        "Scores": lambda m: _scores("Part", m.metrics, result),
        "Simple rules": lambda m: ({"Rule": e.text} | _record(e, "name", "text", "covers_enough") for e in m.baselines),
        "Series": lambda m: map(_record, m.series),
        "Totals": lambda m: _scores("Summed by", m.totals, result),
        "Segments": lambda m: ({"Column": name} | _record(e) for name, every in m.segments.items() for e in every),
        "Worst rows": lambda m: (_miss(each, result) for each in m.worst),
        "Cost": lambda m: (_rates(result) | _record(e) for e in filter(None, [m.costs])),
        "Ranges": _ranges,
        "Tolerances": lambda m: (_record(e, shares=("low", "high")) for e in m.within),
        "Own intervals": lambda m: (_record(e, "text") for e in m.own_intervals),
        "Quantiles": lambda m: (_record(e, shares=("low", "high")) for e in m.quantiles),
        "Tenths": lambda m: map(_record, m.tenths),
        "Value added": _value_added,
        "Worse than in use": lambda m: (_record(e, "where") for e in m.setbacks),
        "Since the earlier check": lambda m: (_record(e, shares=("difference",)) for e in filter(None, [m.change])),
        "Drivers": lambda m: (_record(e, "curve") for e in m.drivers),
        "Coefficients": _coefficients,
        "Folds": lambda m: map(_record, m.fit.folds if m.fit else ()),
        "Simpler and richer": lambda m: map(_record, m.fit.ladder if m.fit else ()),
        "Learning curve": lambda m: (_record(e, "name") for e in (m.fit.learning_curve if m.fit else ())),
        "Checks": lambda m: (
            {"Check": e.title, "Code": e.code, "Result": OUTCOMES[e.status], "Why": e.reason} for e in m.checks
        ),
    }


def _record(row: Any, *left_out: str, shares: tuple[str, ...] = ()) -> Record:
    """Give a dataclass's fields, with three for an estimate."""
    record: Record = {}
    for name in (part.name for part in fields(row) if part.name not in left_out):
        heading, value = HEADINGS.get(name, name.replace("_", " ").capitalize()), getattr(row, name)
        record |= _cells(heading, value, is_share=name in SHARES or name in shares)
    return record


def _cells(heading: str, value: Any, is_share: bool = False) -> Record:
    mark = " (share)" if is_share else ""
    if isinstance(value, Estimate):
        return {
            heading + mark: value.value,
            f"{heading}, 95% low{mark}": value.low,
            f"{heading}, 95% high{mark}": value.high,
        }
    return {heading + mark: ", ".join(value) or None if isinstance(value, list) else value}


def _verdict(model: ModelResult) -> Iterator[Record]:
    record = {"Verdict": LEVELS[model.verdict.level], "Why": model.verdict.text, "Series won": model.series_won}
    yield record | _cells("Room to improve", model.headroom and model.headroom.gain, is_share=True)


def _findings(model: ModelResult) -> Iterator[Record]:
    for each in model.findings:
        words = {"Check": each.title, "Code": each.code, "Kind": each.kind, "Severity": each.severity}
        gain = _cells("Gain of the step", each.remedy and each.remedy.gain, is_share=True)
        yield words | {"Finding": each.text, "Next step": each.next_step} | gain


def _scores(heading: str, parts: dict[str, Scores], result: Result) -> Iterator[Record]:
    for part, scores in parts.items():
        for name in (name for name in scores.values if name in METRICS):
            metric, score = METRICS[name], scores[name]
            unit = None if metric.unit == "share" else unit_of(name, result.about).label
            record = {heading: part, "Rows": scores.n, "Score": metric.label} | _cells("Value", score)
            yield record | {
                "Unit": unit,
                "Meaning": metric.meaning,
                "From a sample": score.approximate or None,
                "Note": score.reason,
            }


def _miss(miss: Miss, result: Result) -> Record:
    numbers = {"Actual": miss.actual, "Predicted": miss.predicted, "Actual − predicted": miss.error, "Cost": miss.cost}
    record = {"Line": miss.line, "Row (from 0)": miss.row if miss.line is None else None} | numbers
    own = ({result.about.columns.id: miss.id} if result.about.columns.id else {}) | miss.columns
    return record | {
        f"{name} (yours)" if name in (*record, "Model", "Target") else name: cell for name, cell in own.items()
    }


def _rates(result: Result) -> Record:
    roles, shape = result.about.columns, (result.options or {}).get("cost_shape", "linear")
    return {"Rate too high": roles.cost_over, "Rate too low": roles.cost_under, "Shape": shape}


def _ranges(model: ModelResult) -> Iterator[Record]:
    asked = [each for whole in model.ranges for each in (whole, *whole.segments)]
    typical = [each for margin in (model.margin, *model.margin.segments) for each in margin.typical]
    for each in asked + typical:
        yield {"Rows": each.label or "all", "If it predicts": each.at} | _record(each, "at", "label", "segments")


def _value_added(model: ModelResult) -> Iterator[Record]:
    if added := model.value_added:
        ways = {"All": added.changed, "Upward": added.upward, "Downward": added.downward}
        yield from ({"Changes": name} | _record(each) for name, each in ways.items() if each)


def _coefficients(model: ModelResult) -> Iterator[Record]:
    intervals = (model.fit and model.fit.intervals) or {}
    for term, value in (model.coefficients or {}).items():
        yield {"Term": term} | _cells("Coefficient", intervals.get(term, Estimate(value)))
