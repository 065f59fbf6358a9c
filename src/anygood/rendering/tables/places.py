"""Where the misses are: by segment, and row by row."""

from anygood.formatting import cell
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import MISSING, alike, to_places
from anygood.rendering.text import shorten
from anygood.result import About, Miss, ModelResult, Result, Segment

# More of the user's columns than this, or longer texts than these, push the numbers out of view.
MAX_OTHER_COLUMNS = 6
LONGEST_CELL = 40
LONGEST_LABEL = 80
# A year of days, or two weeks of hours.
MAX_HORIZONS = 400
# Those who judge by these also read totals as actual over expected.
DEVIANCES = ("poisson", "gamma", "tweedie")


def largest_segments(segments: list[Segment], most: int) -> list[Segment]:
    """Keep a short table in its order, and of a long one the segments that hold the most error or cost."""
    if len(segments) <= most:
        return segments
    return sorted(segments, key=lambda s: -(s.n * s.mae if s.total_cost is None else s.total_cost))[:most]


def point_metric(result: Result) -> str:
    """Name the metric of single predictions, which differs from the deciding one where quantiles are ranked."""
    return next((each.metric for each in result.models[result.best].baselines), result.decision.metric)


def horizon_heading(about: About) -> str:
    return f"{about.horizons} ({about.period}s)" if about.period and not about.columns.lead else str(about.horizons)


def segments(column: str, every: list[Segment], most: int, result: Result) -> list[Element]:
    """Horizons are shown in their order, and all of them."""
    ahead, deciding = column == result.about.horizons, point_metric(result)
    if not (shown := every[:MAX_HORIZONS] if ahead else largest_segments(every, most)):
        return []
    miss = alike(each.mae for each in shown)
    costed = shown[0].cost is not None
    relative = "mape" if all(each.mape is not None for each in shown) else "wape"

    def bias(segment: Segment) -> str:
        size = miss(abs(segment.bias))
        return size if size == miss(0) else f"{size} too {_side(segment.bias)}"

    columns = [
        TextColumn(
            horizon_heading(result.about) if ahead else column,
            [shorten(each.label, LONGEST_LABEL) for each in shown],
            numeric=False,
        ),
        TextColumn("Rows", [f"{each.n:,}" for each in shown]),
        TextColumn("MAE", [miss(each.mae) for each in shown]),
        TextColumn("RMSE", [miss(each.rmse) for each in shown]),
        TextColumn("On average", [bias(each) for each in shown]),
    ]
    has_column = {"mae", "rmse", relative}
    if costed:
        columns.append(number_column("Cost a row", [each.cost for each in shown]))
        has_column.add("cost")
    if deciding not in has_column and any(each.loss is not None for each in shown):
        columns.append(metric_column(deciding, [each.loss for each in shown]))
    if deciding in DEVIANCES:
        columns.append(number_column("Actual / expected", [each.actual_to_expected for each in shown]))
    if any(each.value_added is not None for each in shown):
        columns.append(percent_column("Value added", [each.value_added for each in shown]))
    spare = [
        metric_column(relative, [getattr(each, relative) for each in shown]),
        TextColumn("Spread", [miss(each.spread) for each in shown]),
    ]
    notes = []
    if len(shown) < len(every) and ahead:
        notes.append(f"These are the first {len(shown):,} of {len(every):,} horizons. The JSON has them all.")
    elif len(shown) < len(every):
        held = "cost" if costed else "error"
        notes.append(f"These {len(shown)} of {len(every):,} segments hold the most {held}. The JSON has them all.")
    return with_notes(TextTable(columns + spare, spare=len(spare)), notes)


def worst(model: ModelResult, about: About, most: int) -> list[Element]:
    misses, roles = [each for each in model.worst if each.error][:most], about.columns
    if not misses:
        return []
    write = to_places(abs(misses[len(misses) // 2].error))
    columns, notes = [], []
    if roles.id:
        columns.append(TextColumn(roles.id, [_short(each.id) for each in misses], numeric=False))
    elif misses[0].row is not None:
        columns.append(TextColumn("Row", [_short(each.row) for each in misses], numeric=False))
        notes.append("Rows count from 0.")
    columns += [
        TextColumn("Actual", [write(each.actual) for each in misses]),
        TextColumn("Predicted", [write(each.predicted) for each in misses]),
        TextColumn("Miss", [f"{write(abs(each.error))} too {_side(each.error)}" for each in misses]),
    ]
    if misses[0].cost is not None:
        columns.append(number_column("Cost", [each.cost for each in misses]))
    columns += [_users_column(name, misses) for name in about.shown if name != roles.id]
    wanted = dict.fromkeys((*roles.time, *roles.group, *roles.by, *roles.features, *misses[0].columns))
    others = [name for name in wanted if name in misses[0].columns and name not in (roles.id, *about.shown)]
    spare = [_users_column(name, misses) for name in others[:MAX_OTHER_COLUMNS]]
    if len(model.worst) > most:
        notes.append(f"These are the first {most:,} of {len(model.worst):,}.")
    if len(model.worst) > most or len(spare) < len(others):
        notes.append("The JSON has the rest.")
    return with_notes(TextTable(columns + spare, spare=len(spare)), [" ".join(notes)] if notes else [])


def _side(error: float) -> str:
    return "low" if error > 0 else "high"


def _short(value: object) -> str:
    return shorten(cell(value), LONGEST_CELL)


def number_column(heading: str, values: list[float | None], sign: str = "") -> TextColumn:
    write = alike(values)
    return TextColumn(heading, [MISSING if value is None else write(value) + sign for value in values])


def percent_column(heading: str, shares: list[float | None]) -> TextColumn:
    return TextColumn(heading, [MISSING if each is None else f"{each:z,.0%}" for each in shares])


def metric_column(metric: str, values: list[float | None]) -> TextColumn:
    return number_column(METRICS[metric].label, values, sign="%" if METRICS[metric].unit == "percent" else "")


def _users_column(name: str, misses: list[Miss]) -> TextColumn:
    values = [each.columns.get(name) for each in misses]
    return TextColumn(name, list(map(_short, values)), numeric=any(isinstance(v, int | float) for v in values))
