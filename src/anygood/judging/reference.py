"""Reads what `--reference` names: a saved report, or an earlier table that is scored as the present one is."""

import os
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from anygood.diagnosis.change import Reference
from anygood.errors import InputError
from anygood.formatting import listing
from anygood.judging.judge import samples_of
from anygood.judging.provenance import recorded
from anygood.judging.tallying import tally_tables
from anygood.measures.scores import score_part
from anygood.options import Columns, Options
from anygood.reading import read_predictions
from anygood.reading.inputs import column_names
from anygood.reading.names import matches
from anygood.reading.roles.values import are_names
from anygood.reading.vocabulary import says_actual, says_predicted
from anygood.report import Report
from anygood.result import Result
from anygood.roles import Roles
from anygood.storing.loading import holds_report, read_result, result_of
from anygood.tally.plan import Plan
from anygood.tally.screen import TEST

# These rest on each series' history, which an earlier table does not bring.
SCALED = ("mase", "rmsse", "series_wape")
# These mean the same in two reports only if the options that define them are the same.
DEFINED_BY = {"cost": ("cost_over", "cost_under", "cost_shape"), "tweedie": ("metric",), "pinball": ("quantile",)}
# These play no part in an earlier table's scores.
UNUSED = ("baseline", "by", "id", "lower", "upper", "level")


def read_reference(options: Options, plan: Plan, columns: Sequence[str]) -> Reference | None:
    """`columns` are those of the present table."""
    if (given := options.given.get("reference")) is None:
        return None
    is_path = isinstance(given, str | os.PathLike)
    try:
        if isinstance(given, Report):
            saved: Result | dict[str, Result] = {name: each.result for name, each in given.targets.items()}
        elif isinstance(given, dict) and type(given.get("schema")) is int:
            saved = result_of(deepcopy(given), "The dict")
        elif is_path and holds_report(file := Path(os.path.expanduser(given))):  # noqa: PTH111 - Path can raise.
            saved = read_result(file)
        else:
            return _of_table(given, options, plan)
        return _of_report(_for_target(saved, options, plan.roles.actual), options, plan, columns)
    except InputError as error:
        raise InputError(f"In --reference: {error}") from error


def _for_target(saved: Result | dict[str, Result], options: Options, target: str) -> Result:
    results = saved if isinstance(saved, dict) else {saved.about.columns.actual: saved}
    if found := matches(target, list(results)):
        return results[found[0]]
    if len(results) > 1 or options.output:
        raise InputError(f"It judged {listing(map(repr, results))}, and not {target!r}.")
    return next(iter(results.values()))


def _of_report(result: Result, options: Options, plan: Plan, columns: Sequence[str]) -> Reference:
    metric, then, now = plan.loss.name, result.options, recorded(options, columns)
    same = all(then is not None and then.get(name) == now.get(name) for name in DEFINED_BY.get(metric, ()))
    if metric == "pinball":
        same = same and result.about.columns.level == plan.roles.level
    target = result.about.columns.actual
    return Reference(
        name="the reference" + ("" if target == plan.roles.actual else f", which judged {target}"),
        scores={name: model.scores for name, model in result.models.items()},
        best=result.best,
        metrics=[*([metric] if same else []), *(["wape"] if metric in SCALED else []), "rmse"],
    )


def _of_table(data: Any, options: Options, plan: Plan) -> Reference:
    roles, metric = plan.roles, "wape" if plan.loss.name in SCALED else plan.loss.name
    own = replace(options, columns=Columns(), join=None, query=None, opened={}, total=(), baseline_model=None)
    names = column_names(data, own)
    join = None if matches(roles.actual, names) or any(map(says_actual, names)) else options.join
    own = replace(
        own,
        columns=_named_columns(options.columns, roles, [*names, roles.actual] if join else names),
        metric=None if plan.loss.name in SCALED else options.metric,
        join=join,
    )
    model = None if own.columns.predicted or any(map(says_predicted, names)) else options.given["model"]
    given = read_predictions(data, own, model_given=model is not None)
    if model is not None:
        from anygood.judging.predict import with_fitted

        given, _ = with_fitted(given, model, data, None, own)
    tally, _ = tally_tables(given, own)
    sample, _ = samples_of(tally)
    scores = {
        name: score_part(name, tally.sums[TEST, name], sample, tally.largest_miss[TEST, name])
        for name in tally.plan.roles.predicted
    }
    metrics = [name for name in (metric, "rmse") if name == "rmse" or next(iter(scores.values())).get(name).value]
    best = min(scores, key=lambda name: scores[name].get(metrics[0]).value or 0)
    return Reference(name="the reference", scores=scores, best=best, metrics=metrics, sample=sample)


def _named_columns(given: Columns, roles: Roles, names: Sequence[str]) -> Columns:
    """Keep the user's word on the columns. Values belong to the present rows, so the names they got stand in."""

    def named(role: str) -> Any:
        value = getattr(given, role)
        if value is None or isinstance(value, str | Real) or are_names(value, names):
            return value
        return getattr(roles, role, None)

    kept = Columns(**{part.name: named(part.name) for part in fields(Columns) if part.name not in UNUSED})
    actual = roles.actual if matches(roles.actual, names) else None
    if given.model_column is not None or given.quantile is not None:
        return replace(kept, actual=actual)
    predicted = [] if roles.quantiles else [name for name in roles.predicted.values() if matches(name, names)]
    # Where the challenger has no past, that of the predictions in use is the one to compare with.
    in_use = [name for name in [roles.current] if name and matches(name, names)]
    return replace(kept, actual=actual, predicted=predicted or in_use or None)
