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
_YES = {"true", "yes", "y", "t", "1", "1 0"}
_NO = {"false", "no", "n", "f", "0", "0 0"}
_NAMES = {"split", "set", "subset", "dataset", "partition", "data split", "train test", "is train", "is test"}


@dataclass(frozen=True)
class SplitColumn:
    column: str
    # Validation rows stand in for the test rows only where there are none.
    has_test: bool = False

    def having_seen(self, cells: pl.Series) -> "SplitColumn":
        return self if self.has_test else replace(self, has_test=any(map(_is_test, _labels(cells))))

    def read(self, cells: pl.Series) -> pl.Series:
        sides = {label: self._side(label) for label in _labels(cells)}
        if not sides:
            return pl.repeat(None, len(cells), dtype=SIDES, eager=True)
        return cells.cast(pl.String).replace_strict(sides, default=None, return_dtype=SIDES)

    def knows(self, label: str) -> bool:
        word = _word(label)
        return word in _TRAIN | _TEST | _HELD | _NEITHER or (word in _YES | _NO and self._side_if_true is not None)

    @property
    def _side_if_true(self) -> str | None:
        """The side that a name such as is_train asks about."""
        name = set(words(self.column))
        says_train, says_test = bool(name & _TRAIN), bool(name & (_TEST | _HELD))
        if says_train == says_test:
            return None
        return "train" if says_train else "test"

    def _side(self, label: str) -> str | None:
        if not self.knows(label):
            raise InputError(
                f"The split column {self.column!r} holds {label!r}. Mark each row train or test, "
                "or use true and false in a column named is_train or is_test."
            )
        word = _word(label)
        if word in _YES:
            return self._side_if_true
        if word in _NO:
            return "test" if self._side_if_true == "train" else "train"
        if word in _TRAIN:
            return "train"
        return "test" if word in _TEST or (word in _HELD and not self.has_test) else None


def find_split(head: pl.DataFrame) -> str | None:
    """Find a column whose name and values both say that it is the split."""
    for column in head:
        if _word(column.name) in _NAMES:
            split, labels = SplitColumn(column.name), _labels(column)
            # A stray label among train and test is reported, where a column of other things is no split.
            has_train = any(_word(label) in _TRAIN for label in labels)
            if has_train or (all(map(split.knows, labels)) and split.read(column).count()):
                return column.name
    return None


def _labels(cells: pl.Series) -> list[str]:
    return cells.drop_nulls().unique(maintain_order=True).cast(pl.String).to_list()


def _word(label: str) -> str:
    return " ".join(words(label)).removesuffix(" set")


def _is_test(label: str) -> bool:
    return _word(label) in _TEST
