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
class Quantile:
    """A column of predictions that claims to have this share of the actual values below it."""

    level: float
    column: str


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
    # By model, in order of level. The model's own column is among them if it is one, such as the median.
    quantiles: dict[str, tuple[Quantile, ...]] = field(default_factory=dict)

    def level_of(self, model: str) -> float | None:
        """Give the quantile that a model's predictions claim to be, if they do."""
        own = (each.level for each in self.quantiles.get(model, ()) if each.column == self.predicted[model])
        return next(own, None)

    @property
    def level(self) -> float | None:
        """The quantile that all the models' predictions claim to be."""
        levels = set(map(self.level_of, self.predicted))
        return levels.pop() if len(levels) == 1 else None

    @property
    def quantile_columns(self) -> list[str]:
        """Those that are no model's own column."""
        columns = (each.column for quantiles in self.quantiles.values() for each in quantiles)
        return [name for name in dict.fromkeys(columns) if name not in self.predicted.values()]

    @property
    def model_columns(self) -> list[str]:
        """All that the models gave: predictions, quantiles and the ends of intervals."""
        ends = (name for pairs in self.bounds.values() for pair in pairs for name in (pair.lower, pair.upper))
        return list(dict.fromkeys([*self.predicted.values(), *self.quantile_columns, *ends]))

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
