"""Decides what a report says, and in which order, for every view."""

from anygood.formatting import listing
from anygood.measures.metrics import METRICS
from anygood.rendering import tables
from anygood.rendering.blocks import Block, Document, Flag, Items, Section, Slot, Text, Tile
from anygood.rendering.numbers import score
from anygood.result import Finding, ModelResult, Result

FIRST_FINDINGS = 3
# How many rows of a long table the terminal shows, and how many the other views do.
FEW_ROWS, MANY_ROWS = 24, 50
MOST_READINGS = 12
# Of the `by` columns, how many get a table and how many a figure, and the rows that their tables share.
MOST_CUTS, DRAWN_CUTS, SEGMENT_ROWS = 12, 4, 240
FIGURE_OF_FINDING = {
    "no_skill": "baselines",
    "bias": "residuals",
    "shape": "residuals",
    "spread": "residuals",
    "outliers": "worst",
    "weak_segment": "weak_segment",
    "underfit": "underfit",
    "overfit": "train_and_test",
    "lucky_split": "train_and_test",
    "drift": "error_over_time",
    "autocorrelation": "error_over_time",
    "impossible": "predicted_vs_actual",
}


def compose(result: Result, brief: bool = False) -> Document:
    """Lay out the best model's report. The brief form, for the terminal, leaves out what only an expert asks for."""
    model, about, decision = result.models[result.best], result.about, result.decision
    most = FEW_ROWS if brief else MANY_ROWS
    flags = [_flag(finding) for finding in model.findings]
    first = [flag for flag in flags if flag.kind != "info"][:FIRST_FINDINGS]
    gates = [Flag("passed" if gate.passed else "failed", f"{gate.requirement}: {gate.text}") for gate in result.gates]
    summary = [*model.summary, *[decision.text or ""] * (len(result.models) > 1)]

    def said(*texts: str | None, quiet: bool = False) -> list[Block]:
        return [Text(text, quiet) for text in texts if text and not any(text in line for line in summary)]

    def detail(*blocks: Block) -> list[Block]:
        return [] if brief else list(blocks)

    main = [name for name in tables.MAIN_SCORES if name != "cost" or model.costs]
    more = [name for name in METRICS if name not in tables.MAIN_SCORES]
    mase = ["mase"] * (model.scores["mase"].value is not None)
    worst = tables.worst(model, about, len(model.worst) if brief else 2 * MANY_ROWS)
    own = [each.text for each in model.own_intervals]
    parts: dict[str, list[Block]] = {
        "Also found": [flag for flag in flags if flag not in first],
        "Scores": [
            *tables.scores(model, about, main + mase * brief),
            *said(decision.why if model.costs is None else None, decision.context, quiet=True),
            *tables.baselines(model, about),
        ],
        "The errors": detail(*map(Slot, ("fitted_line", "predicted_vs_actual", "residuals", "misses", "qq"))),
        "Over time": detail(Slot("over_time"), Slot("error_over_time")),
        "Margin of error": [*detail(*tables.ranges(model, about)), *tables.tolerances(model, about)],
        "Segments": _segments(model, most),
        "Worst rows": [*detail(Slot("worst")), *worst] if worst else [],
        "Cost": [
            *detail(Slot("cost")),
            *tables.costs(model, about, brief),
            *said(decision.why, model.fix.text if model.fix else None),
        ]
        if model.costs
        else [],
        "The model's own intervals": [*said(*own), *detail(*tables.own_intervals(model, about))],
        "Comparison": [
            *detail(Slot("comparison")),
            *tables.ranking(result, most),
            *said(*(pick.text for pick in decision.other_picks)),
        ]
        if len(result.models) > 1
        else [],
        "The fitted model": _fit(model, summary, brief),
        "More scores": detail(*tables.scores(model, about, more)),
        "Checks": tables.checks(model, brief),
        "Method": detail(Items(about.method)) if about.method else [],
    }
    return Document(
        result.verdict.level,
        about.subject + f", model {result.best}" * (len(result.models) > 1),
        result.verdict.text,
        [line for line in summary if line],
        first + gates,
        about.notes,
        _tiles(result),
        [Section(title, blocks) for title, blocks in parts.items() if blocks],
    )


def _flag(finding: Finding) -> Flag:
    name = FIGURE_OF_FINDING.get(finding.code)
    if name == "underfit" and not finding.evidence["columns"]:
        name = "ladder"
    return Flag(finding.severity, finding.text, finding.next_step, Slot(name) if name else None)


def _segments(model: ModelResult, most: int) -> list[Block]:
    columns, blocks = list(model.segments), list[Block]()
    for place, column in enumerate(shown := columns[:MOST_CUTS]):
        blocks += [Slot("segments", column)] * (place < DRAWN_CUTS)
        blocks += tables.segments(column, model.segments[column], min(most, SEGMENT_ROWS // len(shown)))
    rest = columns[MOST_CUTS:]
    return blocks + [Text(f"The JSON also has {listing(rest)}.", quiet=True)] * bool(rest)


def _tiles(result: Result) -> list[Tile]:
    model, tiles = result.models[result.best], []
    sound_mape = model.scores["mape"].value is not None and not model.scores["mape"].reason
    relative = "wape" if result.decision.metric == "wape" or not sound_mape else "mape"
    for name in ("mae", "cost" if model.costs else "rmse", relative, "r2"):
        if (estimate := model.scores[name]).value is not None:
            shown = score(name, estimate, result.about)
            tiles.append(Tile(METRICS[name].label, shown.value, shown.interval, tables.meaning(name, estimate)))
    return tiles


def _fit(model: ModelResult, summary: list[str], brief: bool) -> list[Block]:
    if not (fit := model.fit):
        return []
    most = MOST_READINGS // 3 if brief else MOST_READINGS
    readings = fit.readings[:most]
    if left := len(fit.readings) - len(readings):
        readings.append(f"The JSON has {left:,} more like these.")
    luck = fit.repeated_splits.text if fit.repeated_splits else None
    lessons = [luck, fit.ladder_text, fit.learning_text]
    return [
        *(Text(text) for text in (None if brief else f"Model: {fit.description}.", fit.equation) if text),
        *[Items(readings)] * bool(readings),
        *tables.folds(fit.folds, FEW_ROWS if brief else MANY_ROWS),
        *(Text(text) for text in lessons if text and not any(text in line for line in summary)),
        *(Text(note, quiet=True) for note in fit.notes),
        *([] if brief else [Slot("ladder"), Slot("learning_curve"), *tables.ladder(fit.ladder)]),
    ]
