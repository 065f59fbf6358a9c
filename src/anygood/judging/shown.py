"""Chooses the columns that stand beside the worst rows. A report is sent on, so it holds no others."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from anygood.options import Options
from anygood.reading.roles.given import several_columns
from anygood.result import Finding
from anygood.roles import OWN, Roles


def asked_for(options: Options, columns: Sequence[str]) -> tuple[str, ...]:
    """Resolve `--show` to the table's own names."""
    return several_columns(options.show, [name for name in columns if not name.startswith(OWN)])


def check_show(options: Options, columns: Sequence[str]) -> None:
    """Refuse a misspelt name before the long work."""
    asked_for(options, columns)


def shown_columns(
    roles: Roles, findings: Sequence[Finding], options: Options, columns: Sequence[str], personal: Collection[str]
) -> list[str]:
    """Give those that the user asked for, those that place a row, and those that a finding names."""
    named = (name for finding in findings for name in _named_in(finding.evidence))
    needed = (name for name in (*roles.when, *roles.group, *roles.by, *named) if name not in personal)
    # A finding may also name what is no column, such as the weekday of a date.
    available = {name for name in columns if not name.startswith(OWN)}
    return [name for name in dict.fromkeys((*asked_for(options, columns), *needed)) if name in available]


def _named_in(evidence: dict[str, Any]) -> Iterator[str]:
    yield from evidence.get("columns", ())
    yield from filter(None, map(evidence.get, ("leans_on", "column")))
    yield from (part["column"] for part in evidence.get("where", ()))
    for other in evidence.get("others", ()):
        yield from _named_in(other)
