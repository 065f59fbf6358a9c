"""How far off a prediction may be: tolerances, ranges and a model's own intervals."""

from anygood.formatting import Unit, capitalised, cell, percent
from anygood.rendering.elements import Element, Text, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import MISSING, metric_heading, share, to_places, written
from anygood.rendering.tables.places import number_column
from anygood.result import About, Estimate, ModelResult

# Enough to repeat a prediction that the user typed, without the noise in a float's last digits.
TYPED_DIGITS = 12


def tolerances(model: ModelResult, about: About) -> list[Element]:
    if not (every := model.within):
        return []
    sizes = [w.tolerance if isinstance(w.tolerance, str) else Unit(about.unit).attach(cell(w.tolerance)) for w in every]
    shares = [share(Estimate(each.share, each.low, each.high)) for each in every]
    columns = [
        TextColumn("Within", sizes, numeric=False),
        TextColumn("Share of rows", [each.value for each in shares]),
        TextColumn("95% interval", [each.interval for each in shares]),
        TextColumn("Rows outside", [f"{each.outside:,}" for each in every]),
    ]
    return [TextTable(columns)]


def ranges(model: ModelResult, about: About) -> list[Element]:
    margin, unit = model.margin, Unit(about.unit)
    shown = [part for each in model.ranges for part in each.segments or [each]]
    shown = shown or [each for part in margin.segments or [margin] for each in part.typical]
    if not shown:
        return [Text(margin.reason, quiet=True)] if margin.reason else []
    predictions, spans = [], []
    for each in shown:
        write = to_places(each.high - each.low, 2) if each.high > each.low else cell
        at = unit(each.at, TYPED_DIGITS) if model.ranges else unit.attach(write(each.at))
        predictions.append(f"{at} *" if each.extrapolated else at)
        spans.append(f"{write(each.low)} to {write(each.high)}" if each.high > each.low else write(each.low))
    columns = [
        TextColumn("If it predicts", predictions, numeric=False),
        TextColumn(f"{percent(shown[0].level)} of actual values fall in", spans),
    ]
    if margin.segments:
        columns.insert(0, TextColumn("Rows", [capitalised(each.label or "") for each in shown], numeric=False))
    if all(each.mape_in_units is not None for each in shown):
        columns.append(TextColumn("MAPE there", [f"±{unit(each.mape_in_units or 0)}" for each in shown]))
    notes = []
    if any(part.at_least for part in margin.segments or [margin]):
        notes.append("Many actual values lie exactly on an end, so these ranges hold more than that.")
    if sum(bool(part.where) for part in margin.segments) > 1:
        notes.append("A row in two segments goes with the first.")
    if any(each.extrapolated for each in shown):
        notes.append("* Outside the predictions seen, so this range is untested.")
    if margin.later_coverage is not None:
        notes.append(f"Ranges made from the earlier rows held {percent(margin.later_coverage)} of the later ones.")
    return with_notes(TextTable(columns), notes)


def own_intervals(model: ModelResult, about: About) -> list[Element]:
    if not (every := model.own_intervals):
        return []
    unit = Unit(about.unit)
    columns = [
        TextColumn("Columns", [f"{each.lower} to {each.upper}" for each in every], numeric=False),
        TextColumn("Claims", [percent(each.level) if each.level else MISSING for each in every]),
        TextColumn("Holds", [str(share(each.coverage)) for each in every]),
        TextColumn("Width", [written(each.width, unit).value for each in every]),
        TextColumn("Interval score", [written(each.interval_score, unit).value for each in every]),
    ]
    note = "The interval score is the width plus a penalty for values outside it. Lower is better."
    return with_notes(TextTable(columns), [note])


def quantiles(model: ModelResult, about: About) -> list[Element]:
    if not (every := model.quantiles):
        return []
    columns = [
        TextColumn("Quantile", [each.column for each in every], numeric=False),
        TextColumn("Claims", [percent(each.level) for each in every]),
        TextColumn("At or below", [str(share(Estimate(each.share_below, each.low, each.high))) for each in every]),
        number_column(metric_heading("pinball", about), [each.pinball for each in every]),
    ]
    return [TextTable(columns)]


def tenths(model: ModelResult) -> list[Element]:
    if len(every := model.tenths) < 2:
        return []
    columns = [
        number_column("Mean prediction", [each.predicted for each in every]),
        number_column("Mean actual", [each.actual for each in every]),
        TextColumn("Actual / expected", [str(written(each.actual_to_expected, Unit())) for each in every]),
        number_column("Lift", [each.lift for each in every]),
        TextColumn("Rows", [f"{each.n:,}" for each in every]),
    ]
    return with_notes(TextTable(columns, spare=1), ["Lift is a tenth's mean actual value over that of all rows."])
