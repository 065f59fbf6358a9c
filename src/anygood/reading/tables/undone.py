"""A table whose logarithms, or thousands, are turned back into the original units as it is read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from anygood.errors import InputError
from anygood.formatting import listing, number
from anygood.metrics.undo import Undo
from anygood.reading.tables.table import Table, TablePass
from anygood.roles import OWN, Roles


@dataclass(frozen=True)
class Undoing:
    undo: Undo
    columns: tuple[str, ...]

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        present = (batch[name].cast(pl.Float64) for name in self.columns if name in batch.columns)
        return batch.with_columns(
            pl.Series(each.name, self.undo(each.to_numpy()), nan_to_null=True) for each in present
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class UndoneTable(Table):
    inner: Table
    undoing: Undoing

    @classmethod
    def of(cls, inner: Table, undoing: Undoing) -> "UndoneTable":
        named = [name for name in undoing.columns if name in inner.head.columns and not name.startswith(OWN)]
        note = (
            f"Scored in the original units: {undoing.undo.flag} was applied to {listing(named) or 'the predictions'}."
        )
        return cls(
            name=inner.name,
            head=undoing(inner.head),
            paths=inner.paths,
            notes=(*inner.notes, *([note] if named or undoing.columns else [])),
            dropped=inner.dropped,
            typing=inner.typing,
            lines=inner.lines,
            inner=inner,
            undoing=undoing,
        )

    def scan(self, take: Callable[[pl.DataFrame], None], columns: Sequence[str] | None = None) -> TablePass:
        done = self.inner.scan(lambda batch: take(self.undoing(batch)), columns)
        return TablePass(self.of(done.table, self.undoing), done.retyped)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return map(self.undoing, self.inner.batches(columns))


def undone(table: Table, judged: pl.DataFrame, roles: Roles, undo: Undo) -> Table:
    """Undo the predictions, and any other column of the target whose mean is nearer theirs than to their undone one."""
    first = next(iter(roles.predicted.values()))
    predicted = judged[first].cast(pl.Float64).to_numpy()
    predicted = predicted[np.isfinite(predicted)]
    if not len(predicted):
        raise InputError(f"--undo needs predictions among the first rows, to tell the scale of {roles.actual!r}.")
    if not np.isfinite(back := undo(predicted)).all():
        raise InputError(f"The predictions reach {number(predicted.max())}, too large for {undo.flag}. Leave it out.")

    def on_their_scale(name: str) -> bool:
        values = table.head[name].cast(pl.Float64).to_numpy()
        mean = values[np.isfinite(values)].mean() if np.isfinite(values).any() else np.nan
        return bool(abs(mean - predicted.mean()) < abs(mean - back.mean()))

    others = [name for name in (roles.actual, roles.current) if name in table.head.columns and on_their_scale(name)]
    own = [name for name in roles.model_columns if name in table.head.columns]
    return UndoneTable.of(table, Undoing(undo, (*own, *others)))
