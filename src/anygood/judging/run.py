"""Reads the user's tables, adds any model's predictions, and has the rows tallied and judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from anygood.errors import InputError
from anygood.judging.about import Origin
from anygood.judging.assemble import report_of
from anygood.options import Options
from anygood.reading import Input, read_predictions, read_training, settled
from anygood.report import Report
from anygood.roles import ORDER, Roles
from anygood.tally.planning import make_plan
from anygood.tally.reducer import LocalReducer
from anygood.tally.tally import Tally
from anygood.training import Training


def judge_predictions(data: Any, train: Any, model: Any, options: Options) -> Report:
    given = read_predictions(data, options, train, model_given=model is not None)
    if model is None:
        return settled(lambda: _report(given, options, Training(), given))
    from anygood.judging.predict import with_fitted

    def job() -> Report:
        predictions, training = with_fitted(given, model, data, train)
        return _report(predictions, options, training, given)

    return settled(job)


def judge_trained(data: Any, options: Options, how: dict[str, Any], origin: Origin | None = None) -> Report:
    from anygood.judging.predict import with_trained

    given = read_training(data, options)
    predictions, training = with_trained(given, options, how)
    return _report(predictions, options, training, given, origin)


def _origin(given: Input) -> Origin:
    tables = [table for table in (given.table, given.train) if table is not None]
    return Origin(
        name=given.table.name,
        paths=tuple(path for table in tables for path in table.paths),
        notes=tuple(note for table in tables for note in table.notes),
        dropped=sum((Counter(table.dropped) for table in tables), Counter()),
    )


def _report(given: Input, options: Options, training: Training, read: Input, origin: Origin | None = None) -> Report:
    table, train, roles = given.table, given.train, _in_order(given.roles, options)
    if train is not None:
        roles = replace(roles, split=True)
    trained_columns: Sequence[str] = (train or table).head.columns
    reducer = LocalReducer(roles, table.head.schema, table.batches, trained_columns, train.batches if train else None)
    tally = reducer.reduce(Tally(make_plan(reducer, roles, options)))
    return report_of(tally, options, training, origin or _origin(read), table.batches)


def _in_order(roles: Roles, options: Options) -> Roles:
    """Let the order of the rows stand for time, where a season or a horizon comes without a time column."""
    if roles.time or not (options.season or options.horizon):
        return roles
    if roles.group:
        raise InputError("--season and --horizon need --time when there are several series.")
    return replace(roles, time=(ORDER,))
