"""Where the misses are, by segment."""

from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import IN_WORKBOOK, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import MISSING, alike
from anygood.rendering.text import shorten
from anygood.result import About, Result, Segment

# A longer label pushes the numbers out of view.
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
        return size if size == miss(0) else f"{size} too {side(segment.bias)}"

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
        notes.append(f"These are the first {len(shown):,} of {len(every):,} horizons. {IN_WORKBOOK}")
    elif len(shown) < len(every):
        held = "cost" if costed else "error"
        notes.append(f"These {len(shown)} of {len(every):,} segments hold the most {held}. {IN_WORKBOOK}")
    return with_notes(TextTable(columns + spare, spare=len(spare)), notes)


def side(error: float) -> str:
    return "low" if error > 0 else "high"


def number_column(heading: str, values: list[float | None], sign: str = "") -> TextColumn:
    write = alike(values)
    return TextColumn(heading, [MISSING if value is None else write(value) + sign for value in values])


def percent_column(heading: str, shares: list[float | None]) -> TextColumn:
    return TextColumn(heading, [MISSING if each is None else f"{each:z,.0%}" for each in shares])


def metric_column(metric: str, values: list[float | None]) -> TextColumn:
    return number_column(METRICS[metric].label, values, sign="%" if METRICS[metric].unit == "percent" else "")
