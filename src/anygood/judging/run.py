"""Reads the user's tables, adds any model's predictions, and has the rows tallied and judged."""

from collections import Counter
from dataclasses import replace
from typing import Any

from anygood.errors import InputError
from anygood.judging.about import Origin
from anygood.judging.assemble import report_of
from anygood.judging.personal import personal_columns, roles_without
from anygood.judging.shown import check_show
from anygood.judging.tallying import tally_tables
from anygood.options import Options
from anygood.reading import Input, Table, read_predictions, read_training
from anygood.report import Report
from anygood.training import Training


def judge_predictions(data: Any, train: Any, model: Any, options: Options) -> Report:
    given = read_predictions(data, options, train, model_given=model is not None)
    check_show(options, given.table.head.columns)
    if model is None and options.baseline_model is None:
        return _report(given, options, Training(), (data, train))
    from anygood.judging.predict import with_fitted

    predictions, training = with_fitted(given, model, data, train, options)
    return _report(predictions, options, training, (data, train))


def judge_trained(data: Any, options: Options, how: dict[str, Any], origin: Origin | None = None) -> Report:
    from anygood.judging.predict import with_trained

    given = read_training(data, options)
    check_show(options, given.table.head.columns)
    # A model keeps the labels of its features, and its equation spells them out.
    personal = personal_columns(given.table.head, given.roles, options.columns)
    given = replace(given, roles=roles_without(given.roles, personal))
    predictions, training = with_trained(given, options, how, data)
    if used := [name for fit in training.fits.values() for name in fit.features if name in options.others]:
        raise InputError(f"{used[0]!r} belongs to another target, so it cannot be among the --features.")
    return _report(predictions, options, training, (data,), origin)


def _report(
    given: Input, options: Options, training: Training, sources: tuple[Any, ...], origin: Origin | None = None
) -> Report:
    tally, read = tally_tables(given, options)
    origin = origin or _origin(read.table, read.train, sources)
    return report_of(tally, read, options, training, origin, read.table.batches)


def _origin(judged: Table, train: Table | None, sources: tuple[Any, ...]) -> Origin:
    tables = [judged] if train is None else [judged, train]
    return Origin(
        name=judged.name,
        sources=(*sources, *(path for table in tables for path in table.paths)),
        notes=tuple(note for table in tables for note in table.notes),
        dropped=sum((Counter(table.dropped) for table in tables), Counter()),
        lines=judged.lines,
    )
