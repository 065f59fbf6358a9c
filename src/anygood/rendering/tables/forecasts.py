"""Forecasts of many series: which to fix first, their totals, and what the changes to them added."""

from anygood.formatting import capitalised, listing, percent, series_bias
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import IN_WORKBOOK, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import score, share
from anygood.rendering.tables.places import LONGEST_LABEL, metric_column, number_column, percent_column
from anygood.rendering.text import shorten
from anygood.result import About, ModelResult, Result, Scores, Series


def fix_first(model: ModelResult, about: About, most: int) -> list[Element]:
    if not model.series:
        return []
    shown = model.series[:most]
    labels = [shorten(each.label, LONGEST_LABEL) + (" *" if each.intermittent else "") for each in shown]
    avoidable = TextColumn("Avoidable", [percent(each.avoidable / 100) for each in shown])
    note = "Avoidable is the least that its own best rule, or removing its bias, would have saved"
    if shown[0].avoidable_cost is None:
        note += ", as a share of its volume."
    else:
        avoidable = number_column("Avoidable cost", [each.avoidable_cost for each in shown])
        note += "."
    columns = [
        TextColumn(" / ".join(about.columns.group), labels, numeric=False),
        avoidable,
        TextColumn("Why", [_why(each) for each in shown], numeric=False),
        metric_column("wape", [each.wape for each in shown]),
    ]
    spare = [
        *([metric_column("mase", [each.mase for each in shown])] if any(each.mase for each in shown) else []),
        percent_column("Gain on its rule", [each.gain for each in shown]),
        TextColumn("Rows", [f"{each.n:,}" for each in shown]),
    ]
    notes = [note]
    if any(_why(each).endswith("?") for each in shown):
        notes.append("? It is slight, or could be chance among this many series.")
    if any(each.intermittent for each in shown):
        notes.append("* Intermittent: many of its periods are zero.")
    if len(shown) < len(model.series):
        notes.append(f"These are the first {most} of {len(model.series):,} series. {IN_WORKBOOK}")
    return with_notes(TextTable(columns + spare, spare=len(spare)), notes)


def _why(series: Series) -> str:
    if not series.cause and (series.gain or 0) >= 0:
        return ""
    why = series_bias(series.bias, series.too_high) if series.cause == "bias" else f"loses to {series.rule}"
    return why if series.sure else f"{why}?"


def totals(result: Result, most: int) -> list[Element]:
    about, elements = result.about, []
    for level in result.levels:
        names = [name for place, name in enumerate(level.ranking) if place < most or name == result.best]
        scores = [result.models[name].totals[level.level] for name in names]
        heading = f"By {listing(level.level.split(','))} ({scores[0].n:,})"
        metrics = dict.fromkeys(("wape", level.metric, "mae", "bias"))
        columns = [TextColumn(METRICS[name].label, [_bare(name, each, about) for each in scores]) for name in metrics]
        elements.append(TextTable([TextColumn(heading, names, numeric=False), *columns], spare=len(columns) - 2))
    return list(elements)


def _bare(metric: str, scores: Scores, about: About) -> str:
    written = score(metric, scores.get(metric), about)
    return f"{written.bare} ({written.interval})" if written.interval else written.bare


def value_added(model: ModelResult, about: About, most: int) -> list[Element]:
    if not (added := model.value_added) or not added.changed:
        return []
    ways = {"all": added.changed, "upward": added.upward, "downward": added.downward}
    found = {name: each for name, each in ways.items() if each}
    columns = [
        TextColumn(f"Changes to {added.baseline}", [capitalised(name) for name in found], numeric=False),
        TextColumn("Rows", [f"{each.n:,}" for each in found.values()]),
        TextColumn("Helped", [str(share(each.share_helped)) for each in found.values()]),
        TextColumn("Gain there", [str(share(each.gain)) for each in found.values()]),
    ]
    if added.series_helped is None:
        return [TextTable(columns)]
    note = f"They helped {added.series_helped:,} of the {len(model.series):,} series, and hurt {added.series_hurt:,}."
    hurt = sorted(
        (each for each in model.series if (each.value_added or 0) < 0), key=lambda each: each.value_added or 0
    )
    if worst := [f"{shorten(each.label, LONGEST_LABEL)} ({percent(each.value_added or 0)})" for each in hurt[:most]]:
        note += f" They hurt most in {listing(worst)}."
    return with_notes(TextTable(columns), [note])
