"""How large each series is, and how far off in total. The first pass adds this up."""

import polars as pl

from anygood.roles import OWN, SERIES, SIZE, Roles
from anygood.tally.bottom_k import BottomK

# Past this many series, a sample of them is listed.
MOST_SERIES = 1_000_000
# Demand is intermittent from 1.32 periods between sales on average (Syntetos, Boylan and Croston, 2005).
INTERMITTENT_ZEROS = 1 - 1 / 1.32
# Counts of all rows with an actual value, the history included.
ROWS = OWN + "rows"
ZEROS = OWN + "zeros"
NEGATIVES = OWN + "negatives"
# Weighted sums over the judged rows. A model's name follows the last two.
JUDGED = OWN + "judged"
SUM_ACTUAL = OWN + "sum of actual"
SUM_SIZE = OWN + "sum of size"
SUM_PREDICTED = OWN + "sum of predicted "
SUM_SQUARED = OWN + "sum of squared "
INTERMITTENT = OWN + "intermittent"


class SeriesSizes:
    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.kept = BottomK(MOST_SERIES, [SERIES, *roles.group])

    def add(self, rows: pl.DataFrame, judged: bool) -> None:
        roles, actual = self.roles, pl.col(self.roles.actual)
        counts = {ZEROS: actual == 0, NEGATIVES: actual < 0}
        terms = {JUDGED: pl.repeat(1.0, pl.len()), SUM_ACTUAL: actual, SUM_SIZE: actual.abs()}
        for name, column in roles.predicted.items():
            terms |= {SUM_PREDICTED + name: pl.col(column), SUM_SQUARED + name: (actual - pl.col(column)) ** 2}
        weight = pl.col(roles.weight) if roles.weight else 1.0
        weighted = {name: term * weight for name, term in terms.items() if judged}
        # Polars sums plain columns much faster than expressions.
        rows = rows.select(SERIES, *roles.group, **counts, **weighted)
        labels = (pl.col(name).first() for name in roles.group)
        sums = (pl.col(name).sum() if judged else pl.lit(0.0).alias(name) for name in terms)
        sized = rows.group_by(SERIES).agg(*labels, pl.len().alias(ROWS), pl.col(*counts).sum(), *sums)
        sized = sized.cast(dict.fromkeys([ROWS, *counts], pl.Int64))
        self.kept.offer(sized, sized[SERIES].to_numpy())

    def merge(self, other: "SeriesSizes") -> None:
        self.kept.merge(other.kept)

    def table(self) -> pl.DataFrame:
        """Give a row for each series, with its SIZE and whether it is INTERMITTENT."""
        mostly_zero = (pl.col(ZEROS) > INTERMITTENT_ZEROS * pl.col(ROWS)) & (pl.col(NEGATIVES) == 0)
        size = pl.when(pl.col(SUM_SIZE) > 0).then(pl.col(SUM_SIZE) / pl.col(JUDGED))
        return (
            self.kept.rows()
            .sort(*self.roles.group, SERIES)
            .with_columns(size.alias(SIZE), mostly_zero.alias(INTERMITTENT))
        )
