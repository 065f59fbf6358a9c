"""Finds the columns that hold people's names, emails or phone numbers, which are used only where the user names them.

A report is sent on, and whatever it searches or fits may be quoted: in a finding, a figure or an equation.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import polars as pl

from anygood.formatting import listing
from anygood.options import Columns
from anygood.reading.names import words
from anygood.roles import OWN, Roles

EMAIL = r"[^\s@'\"<(]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}"
# Layouts that only a phone number has: +44 20 7946 0958, (555) 010-4477, 555-010-4477 and 020 7946 0958.
PHONE = (
    r"^(\+[0-9]{1,3}([ ()-]+[0-9]+){2,}"
    r"|(\([0-9]{3}\) ?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}"
    r"|0[0-9]{2,4} [0-9]{3,4} ?[0-9]{4})"
)
# Under a heading such as `phone`, seven digits in any layout are enough.
DIALLED = r"^[+(]?([0-9][ ()./-]*){7,}"
# Words with no digit, as in "Ann Lee" or "Lee, Ann".
ONE_WORD_OR_MORE = r"^[^0-9_]+$"
TWO_WORDS_OR_MORE = r"^[^0-9_ ]+ [^0-9_]+$"

PHONE_WORDS = {"phone", "telephone", "tel", "mobile", "cellphone", "fax", "phonenumber", "msisdn", "telefon"}
NAME_WORDS = {"surname", "forename", "firstname", "lastname", "fullname", "username"}
PEOPLE = {"customer", "client", "patient", "employee", "student", "person", "user", "member", "contact", "owner"}
PEOPLE |= {"buyer", "seller", "driver", "agent", "rep", "manager", "tenant", "borrower", "applicant", "guest", "host"}
# These make `name` a person's, where `product` or `store` would not.
NAME_KINDS = {"first", "last", "middle", "full", "given", "family", *PEOPLE}
# These say nothing of what a heading is about: `phone_number` and `phone_id` are both `phone`.
FILLERS = {"id", "key", "number", "no", "nr", "num"}
# A column shows what it holds in this many filled cells.
CELLS_READ = 2_000
# So few labels under a heading such as `customer` are kinds, like "Small Business", and not people.
MOST_KINDS = 10


def personal_columns(rows: pl.DataFrame, roles: Roles, given: Columns) -> list[str]:
    """Name the personal columns, but for those to which the user gave a role."""
    named = {roles.actual, *roles.predicted.values(), *roles.time, *roles.by, roles.weight}
    if given.group is not None:
        named.update(roles.group)
    if given.id is not None:
        named.add(roles.id)
    others = (column for column in rows if column.name not in named and not column.name.startswith(OWN))
    return [column.name for column in others if is_personal(column)]


def is_personal(column: pl.Series) -> bool:
    """A heading alone is never enough: the cells must agree with it."""
    heading = [word for word in words(column.name) if word not in FILLERS and not word.isdigit()]
    says_phone = not PHONE_WORDS.isdisjoint(heading[-1:])
    if column.dtype.is_numeric():
        return says_phone and _are_dialled(column.drop_nulls().head(CELLS_READ))
    if column.dtype != pl.String:
        return False
    cells = column.drop_nulls().head(CELLS_READ)
    return (
        cells.str.contains(EMAIL).any() or _most(cells, DIALLED if says_phone else PHONE) or _are_names(cells, heading)
    )


def _are_dialled(numbers: pl.Series) -> bool:
    return (numbers == numbers.round()).all() and _most(numbers.cast(pl.Int64, strict=False).cast(pl.String), DIALLED)


def _are_names(cells: pl.Series, heading: list[str]) -> bool:
    if not NAME_WORDS.isdisjoint(heading) or ("name" in heading and not NAME_KINDS.isdisjoint(heading)):
        return cells.n_unique() > 1
    if heading == ["name"]:
        form = ONE_WORD_OR_MORE
    elif PEOPLE.issuperset(heading):
        form = TWO_WORDS_OR_MORE
    else:
        return False
    return cells.n_unique() > min(MOST_KINDS, len(cells) - 1) and _most(cells, form)


def _most(cells: pl.Series, pattern: str) -> bool:
    return cells.str.contains(pattern).sum() > len(cells) / 2


def roles_without(roles: Roles, personal: Collection[str]) -> Roles:
    features = tuple(name for name in roles.features if name not in personal)
    return replace(roles, features=features, id=None if roles.id in personal else roles.id)


def with_numbered_labels(rows: pl.DataFrame, columns: Sequence[str], every: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Replace the labels of some columns by numbers, which are the same in `every` table."""
    for name in columns:
        labels = pl.concat(each[name] for each in every).drop_nulls().unique(maintain_order=True)
        numbers = [f"no. {place}" for place in range(1, len(labels) + 1)]
        rows = rows.with_columns(pl.col(name).replace_strict(labels, numbers, return_dtype=pl.String))
    return rows


def notes_without(notes: Sequence[str], personal: Sequence[str]) -> Iterator[str]:
    """A note on how a column was read quotes its cells. Leave out those on personal columns, and any stray email."""
    for note in notes:
        if not any(f"Column {name!r}" in note for name in personal):
            yield re.sub(EMAIL, "(an email)", note) if "@" in note else note
    if personal:
        yield f"Kept out unless you name them, as they seem to hold personal details: {listing(personal)}."
