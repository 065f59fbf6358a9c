"""The outline of a sheet, and the names of its cells. Rows and columns count from 0."""

from dataclasses import dataclass
from string import ascii_uppercase


@dataclass(frozen=True)
class MergedCell:
    """A cell that covers several rows."""

    column: int
    first_row: int
    last_row: int


@dataclass(frozen=True)
class SheetOutline:
    # The rows and columns from A1 to the farthest cells that hold anything.
    height: int
    width: int
    merged: tuple[MergedCell, ...] = ()
    # A chart, a dialog or a macro, about which fastexcel would print a complaint.
    is_chart: bool = False

    @property
    def cells(self) -> int:
        return self.height * self.width


def letters_of(column: int) -> str:
    rounds, letter = divmod(column, len(ascii_uppercase))
    return (letters_of(rounds - 1) if rounds else "") + ascii_uppercase[letter]


def column_of(letters: str) -> int:
    before = column_of(letters[:-1]) + 1 if len(letters) > 1 else 0
    return before * len(ascii_uppercase) + ascii_uppercase.index(letters[-1])
