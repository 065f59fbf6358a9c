"""Judges each of several targets in turn."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from anygood.errors import InputError
from anygood.options import Options, parse_options
from anygood.reading.inputs import column_names
from anygood.reading.roles.targets import may_be_several, targets_of
from anygood.report import Report
from anygood.targets_report import TargetsReport


def judge_each(given: dict[str, Any], key: str, judge: Callable[[Options], Report]) -> Report:
    """`key` is the option that holds the actual values."""
    options = parse_options(given)
    if not may_be_several(given[key]):
        return judge(options)
    if not (targets := targets_of(given, key, column_names(given["data"], options))):
        return judge(options)
    reports = {}
    for place, target in enumerate(targets):
        own = parse_options(given | target.options)
        try:
            reports[target.name] = judge(
                replace(own, others=target.others, output=(place, len(targets)), opened=options.opened)
            )
        except InputError as error:
            raise InputError(f"For the target {target.name!r}: {error}") from error
    return TargetsReport(reports)
