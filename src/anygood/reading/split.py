"""The column that marks each row as train or test."""

from dataclasses import dataclass, replace

import polars as pl

from anygood.errors import InputError
from anygood.reading.names import words

SIDES = pl.Enum(["train", "test"])
_TRAIN = {"train", "training", "trn", "in sample"}
_TEST = {"test", "testing", "tst", "out of sample"}
_HELD = {"validation", "validate", "valid", "val", "holdout", "hold out", "dev", "eval", "evaluation"}
_NEITHER = {"", "na", "n a", "nan", "null", "none"}
_YES, _NO = {"true", "yes", "y", "t", "1", "1 0"}, {"false", "no", "n", "f", "0", "0 0"}
_NAMES = {"split", "set", "subset", "dataset", "partition", "data split", "train test", "is train", "is test"}


@dataclass(frozen=True)
class Split:
    column: str
    # Validation rows stand in for the test rows only where there are none.
    has_test: bool = False

    def having_seen(self, cells: pl.Series) -> "Split":
        return self if self.has_test else replace(self, has_test=any(map(_is_test, _labels(cells))))

    def read(self, cells: pl.Series) -> pl.Series:
        sides = {label: self._side(label) for label in _labels(cells)}
        if not sides:
            return pl.repeat(None, len(cells), dtype=SIDES, eager=True)
        return cells.cast(pl.String).replace_strict(sides, default=None, return_dtype=SIDES)

    def _side(self, label: str) -> str | None:
        word, name = _word(label), set(words(self.column))
        if word in _TRAIN or word in _TEST:
            return "train" if word in _TRAIN else "test"
        if word in _HELD:
            return None if self.has_test else "test"
        if word in _NEITHER:
            return None
        if word in _YES | _NO and bool(name & _TRAIN) != bool(name & (_TEST | _HELD)):
            return "train" if (word in _YES) == bool(name & _TRAIN) else "test"
        raise InputError(
            f"The split column {self.column!r} holds {label!r}. Mark each row train or test, "
            "or use true and false in a column named is_train or is_test."
        )


def find_split(head: pl.DataFrame) -> str | None:
    """Find a column whose name and values both say that it is the split."""
    for column in head:
        if _word(column.name) in _NAMES:
            try:
                if Split(column.name).read(column).count():
                    return column.name
            except InputError:
                # A stray label among train and test is reported, where a column of other things is no split.
                if {_word(label) for label in _labels(column)} & _TRAIN:
                    return column.name
    return None


def _labels(cells: pl.Series) -> list[str]:
    return cells.drop_nulls().unique(maintain_order=True).cast(pl.String).to_list()


def _word(label: str) -> str:
    return " ".join(words(label)).removesuffix(" set")


def _is_test(label: str) -> bool:
    return _word(label) in _TEST
