"""What each column of a table is for."""

from dataclasses import dataclass, field

# Columns that anygood adds to a batch. The prefix keeps them apart from the user's.
OWN = "__anygood_"
ROW = OWN + "row"
SPLIT = OWN + "split"
# In cross-validation, marks the rows that the last fold tests. Leaks are sought between them and the others.
LAST_FOLD = OWN + "last fold"
# The place of a row in the input, which stands for time where a season or horizon comes without a time column.
ORDER = OWN + "order"
# With time: a hash of the labels of a row's series.
SERIES = OWN + "series"
# Of that series: its mean change over one season in the past, the mean square of that, and its judged rows' mean size.
SCALE = OWN + "scale"
SQUARED_SCALE = OWN + "squared scale"
SIZE = OWN + "size"


@dataclass(frozen=True)
class Bounds:
    """The columns of a model's own prediction interval, and the share of rows that it claims to hold."""

    lower: str
    upper: str
    level: float | None


@dataclass(frozen=True)
class Roles:
    """The columns of a typed table, by purpose."""

    actual: str
    # Model name to column. Empty for a table that is still to be fitted.
    predicted: dict[str, str] = field(default_factory=dict)
    bounds: dict[str, tuple[Bounds, ...]] = field(default_factory=dict)
    # True when batches carry SPLIT, with the values "train", "test", or null for neither.
    split: bool = False
    # Most significant first, as in ("day", "hr"). Each is a number, a date or a datetime.
    time: tuple[str, ...] = ()
    cutoff: str | None = None
    group: tuple[str, ...] = ()
    weight: str | None = None
    id: str | None = None
    by: tuple[str, ...] = ()
    # A number for every row, or the column that holds each row's rate.
    cost_over: float | str | None = None
    cost_under: float | str | None = None
    # Columns that describe a case. It leaves out identifiers and every role above but time, group and by.
    features: tuple[str, ...] = ()
    # Per-row training mean, where the training rows differ from fold to fold.
    baseline: str | None = None
    # A label that nobody named as a group, but within which the errors proved alike.
    related: str | None = None
    # How many periods ahead each prediction was made.
    lead: str | None = None
    # The predictions that are in use today, which are a rule to beat and no candidate.
    current: str | None = None

    @property
    def backtest(self) -> bool:
        """Whether each row says when its prediction was made."""
        return bool(self.cutoff or self.lead)

    @property
    def clusters(self) -> tuple[str, ...]:
        """The columns within which rows may share their luck."""
        return self.group or ((self.related,) if self.related else ())

    @property
    def held_out(self) -> tuple[str, ...]:
        """The columns whose labels will be new in use, so that a fair test holds them out whole."""
        if self.time or self.related in self.features:
            return ()
        return self.clusters

    @property
    def when(self) -> list[str]:
        """The columns that place a prediction in time: what it is for, and when it was made."""
        return [*self.time, *filter(None, (self.cutoff, self.lead))]
