"""Decides what a report says, and in which order, for every view."""

import math
from dataclasses import dataclass
from functools import cached_property

from anygood.formatting import Unit, count, listing, percent
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import Document, Element, Flag, Items, Reply, Section, Slot, Text, Tile
from anygood.rendering.numbers import score, written
from anygood.rendering.tables import drivers, fitting, forecasts, margins, places, scores
from anygood.result import Finding, ModelResult, Result

# More warnings than this would push the requirements off the first screen.
FIRST_FINDINGS = 3
MAIN_SCORES = ("mae", "rmse", "bias", "r2", "mape", "wape")
# Where long tables and lists are cut: at about a screen in the terminal, and at a few screens elsewhere.
BRIEF_ROWS = 24
FULL_ROWS = 50
FULL_WORST_ROWS = 100
BRIEF_SERIES = 10
NAMED_HURT = 5
BRIEF_DRIVERS = 5
BRIEF_READINGS = 4
# In the terminal, an equation of more terms would bury what follows it.
BRIEF_TERMS = 12
FULL_READINGS = 12
# These bound a report with many `by` columns: how many get a table, how many a figure, and the rows of all the tables.
MAX_SEGMENT_TABLES = 12
MAX_SEGMENT_FIGURES = 4
MAX_SEGMENT_ROWS = 240
QUESTIONS = {"trust": "Trust", "skill": "Beats a rule", "best": "Best it can"}
CHECK_TITLES = {
    "passed": "Found nothing",
    "folded": "Part of another finding",
    "skipped": "Could not run",
    "muted": "Muted",
}
# A document, and the result from which its figures are drawn.
Article = tuple[Document, Result | None]


def compose(result: Result, brief: bool = False) -> Document:
    """Lay out the best model's report. The brief form, for the terminal, leaves out what only an expert asks for."""
    outline = _Outline(result, brief)
    flags = [_flag(each) for each in outline.model.findings if not outline.has_answered(each.text)]
    first = [flag for flag in flags if flag.kind in ("serious", "warning")][:FIRST_FINDINGS]
    first += [flag for flag in flags if flag.kind == "trait"][:FIRST_FINDINGS]
    gates = [Flag("passed" if gate.passed else "failed", f"{gate.requirement}: {gate.text}") for gate in result.gates]
    rest: list[Element] = [flag for flag in flags if flag not in first and flag.text not in outline.summary]
    sections = [Section("Also found", rest), *outline.sections()]
    subject = result.about.subject
    if outline.compares:
        subject += f", model {result.best}"
    return Document(
        level=result.verdict.level,
        subject=subject,
        verdict=result.verdict.text,
        replies=[Reply(QUESTIONS[each.question], each.answer, each.text) for each in outline.model.answers],
        summary=[line for line in outline.summary if not outline.has_answered(line)],
        flags=first + gates,
        notes=result.about.notes,
        tiles=_tiles(result),
        sections=[section for section in sections if section.elements],
    )


def _flag(finding: Finding) -> Flag:
    figure = Slot(finding.figure) if finding.figure else None
    return Flag(
        kind="trait" if finding.kind == "trait" else finding.severity,
        text=finding.text,
        next_step=finding.next_step,
        figure=figure,
    )


def _tiles(result: Result) -> list[Tile]:
    model, tiles = result.models[result.best], []
    mape = model.scores.get("mape")
    relative = "wape" if result.decision.metric == "wape" or mape.value is None or mape.reason else "mape"
    deciding = "rmse" if result.decision.metric in ("mae", relative) else result.decision.metric
    names = ("mae", "cost" if model.costs else deciding, relative, "r2")
    # The others would hold an outer quantile to a centre that it does not aim at.
    for name in names if result.about.columns.level in (None, 0.5) else names[1:2]:
        if (estimate := model.scores.get(name)).value is not None:
            shown, meaning = score(name, estimate, result.about), scores.meaning(name, estimate)
            tiles.append(Tile(label=METRICS[name].label, value=shown.value, interval=shown.interval, meaning=meaning))
    return tiles


@dataclass(frozen=True)
class _Outline:
    """The sections below the first screen. One that does not apply is empty."""

    result: Result
    brief: bool

    @property
    def model(self) -> ModelResult:
        return self.result.models[self.result.best]

    @property
    def compares(self) -> bool:
        return len(self.result.models) > 1

    @property
    def most_rows(self) -> int:
        return BRIEF_ROWS if self.brief else FULL_ROWS

    @cached_property
    def summary(self) -> list[str]:
        decision = self.result.decision
        lines = [*self.model.summary, decision.text if self.compares else None]
        # Where nobody chose the metric and it is not the usual one, the reason belongs beside the result.
        if decision.metric != "rmse" and not self.model.costs and "metric" not in (self.result.options or {}):
            lines.append(decision.why)
        return [line for line in (*lines, *(level.text for level in self.result.levels)) if line]

    def has_answered(self, text: str) -> bool:
        return any(text in answer.text for answer in self.model.answers)

    def sections(self) -> list[Section]:
        model, about, detail = self.model, self.result.about, self._detail
        errors = map(Slot, ("fitted_line", "predicted_vs_actual", "residuals", "misses", "qq"))
        own_intervals = self._unsaid(*(each.text for each in model.own_intervals))
        calibration = [Slot("calibration")] if model.own_intervals else []
        main, more = self._score_names()
        return [
            Section("Scores", self._scores(main)),
            Section(
                "Series to fix first", forecasts.fix_first(model, about, BRIEF_SERIES if self.brief else FULL_ROWS)
            ),
            Section("Totals", forecasts.totals(self.result, self.most_rows)),
            Section("Value added", forecasts.value_added(model, about, NAMED_HURT)),
            Section("The errors", detail(*errors)),
            Section("Over time", detail(Slot("over_time"), Slot("error_over_time"))),
            Section("Margin of error", detail(*margins.ranges(model, about)) + margins.tolerances(model, about)),
            Section("Segments", self._segments()),
            Section("Worst rows", self._worst()),
            Section("Cost", self._cost()),
            Section(
                "The model's own intervals", own_intervals + detail(*calibration, *margins.own_intervals(model, about))
            ),
            Section(
                "Quantiles", detail(Slot("calibration")) + margins.quantiles(model, about) if model.quantiles else []
            ),
            Section("By tenth of the prediction", self._tenths()),
            Section("Comparison", self._comparison()),
            Section("What drives the predictions", self._drivers()),
            Section("The fitted model", self._fit()),
            Section("More scores", detail(*scores.scores(model, about, more))),
            Section("Checks", self._checks()),
            Section("Method", detail(Items(about.method)) if about.method else []),
        ]

    def _detail(self, *elements: Element) -> list[Element]:
        return [] if self.brief else list(elements)

    def _unsaid(self, *texts: str | None, quiet: bool = False) -> list[Element]:
        """Keep the texts that the summary does not hold."""
        return [Text(text, quiet) for text in texts if text and not any(text in line for line in self.summary)]

    def _score_names(self) -> tuple[list[str], list[str]]:
        """Divide the result's scores into the main ones and the rest. A later release's scores have no label here."""
        held = [name for name in self.model.scores.values if name in METRICS]
        main = [*MAIN_SCORES, self.result.decision.metric]
        if self.model.costs:
            main.append("cost")
        if self.result.decision.metric in places.DEVIANCES:
            main += ["actual_to_expected", "gini"]
        if self.brief and self.model.scores.get("mase").value is not None:
            main += ["mase", "rmsse"]
        rest = [name for name in held if name not in main and name != "cost"]
        return [name for name in dict.fromkeys(main) if name in held], rest

    def _scores(self, names: list[str]) -> list[Element]:
        model, decision = self.model, self.result.decision
        return [
            *scores.scores(model, self.result.about, names),
            *self._unsaid(None if model.costs else decision.why, decision.context, quiet=True),
            *scores.baselines(model, self.result.about),
        ]

    def _segments(self) -> list[Element]:
        columns = list(self.model.segments)
        shown, rest = columns[:MAX_SEGMENT_TABLES], columns[MAX_SEGMENT_TABLES:]
        elements: list[Element] = []
        for place, column in enumerate(shown):
            if place < MAX_SEGMENT_FIGURES:
                elements.append(Slot("segments", column))
            most = min(self.most_rows, MAX_SEGMENT_ROWS // len(shown))
            elements += places.segments(column, self.model.segments[column], most, self.result)
        if rest:
            elements.append(Text(f"The JSON also has {listing(rest)}.", quiet=True))
        return elements

    def _tenths(self) -> list[Element]:
        table = margins.tenths(self.model)
        if not table or (self.brief and self.result.decision.metric not in places.DEVIANCES):
            return []
        return self._detail(Slot("tenths")) + table

    def _worst(self) -> list[Element]:
        most = len(self.model.worst) if self.brief else FULL_WORST_ROWS
        table = places.worst(self.model, self.result.about, most)
        return self._detail(Slot("worst")) + table if table else []

    def _cost(self) -> list[Element]:
        if not (spent := self.model.costs):
            return []
        model, money, sentences = self.model, Unit(self.result.about.currency), []
        # In the terminal the summary has said this much, a screen above.
        if not self.brief:
            sentences.append(f"The misses cost {written(spent.per_row, money)} a row, and {money(spent.total)} in all.")
            if spent.share_too_high is not None and spent.share_too_low is not None:
                low, high = percent(spent.share_too_low), percent(spent.share_too_high)
                sentences.append(f"Predicting too low makes up {low} of that, and predicting too high {high}.")
        baseline = next((each for each in model.baselines if each.name == spent.baseline), None)
        if spent.saving and math.isfinite(spent.saving) and baseline:
            change = f"saves {money(spent.saving)}" if spent.saving > 0 else f"costs {money(-spent.saving)} more"
            where = f", on the {count(baseline.n, 'row')} that have both" if baseline.n < model.scores.n else ""
            sentences.append(f"Against {baseline.text}, the model {change}{where}.")
        elements = self._detail(Slot("cost"))
        if sentences:
            elements.append(Text(" ".join(sentences)))
        return elements + self._unsaid(self.result.decision.why, model.fix.text if model.fix else None)

    def _comparison(self) -> list[Element]:
        if not self.compares:
            return []
        picks = self._unsaid(*(pick.text for pick in self.result.decision.other_picks))
        return self._detail(Slot("comparison")) + scores.ranking(self.result, self.most_rows) + picks

    def _drivers(self) -> list[Element]:
        every, most = self.model.drivers, BRIEF_DRIVERS if self.brief else FULL_READINGS
        if not (table := drivers.importances(every, places.point_metric(self.result), most)):
            return []
        curves = (Slot("effect", each.column) for each in every if each.curve)
        return [*self._detail(Slot("drivers")), *table, *self._detail(*curves)]

    def _fit(self) -> list[Element]:
        if not (fit := self.model.fit):
            return []
        elements = self._detail(Text(f"Model: {fit.description}."))
        is_long = len(fit.coefficients or ()) > BRIEF_TERMS
        if fit.equation and not is_long:
            elements.append(Text(fit.equation))
        most = BRIEF_READINGS if self.brief else FULL_READINGS
        if readings := drivers.readings_by_importance(fit, self.model.drivers)[:most]:
            if left := len(fit.readings) - len(readings):
                readings.append(f"The JSON has {left:,} more like these.")
            elements.append(Items(readings))
        if fit.equation and is_long:
            elements += self._detail(Text(fit.equation, quiet=True))
        luck = fit.repeated_splits.text if fit.repeated_splits else None
        return [
            *elements,
            *fitting.folds(fit.folds, self.most_rows),
            *self._unsaid(luck, fit.ladder_text, fit.learning_text),
            *(Text(note, quiet=True) for note in fit.notes),
            *self._detail(Slot("ladder"), Slot("learning_curve"), *fitting.ladder(fit.ladder)),
        ]

    def _checks(self) -> list[Element]:
        elements: list[Element] = []
        for status, title in CHECK_TITLES.items():
            codes_of: dict[str | None, list[str]] = {}
            for check in self.model.checks:
                if check.status == status:
                    codes_of.setdefault(None if self.brief else check.reason, []).append(check.code)
            if lines := [", ".join(codes) + (f": {why}" if why else ".") for why, codes in codes_of.items()]:
                elements.append(Text(f"{title}: {lines[0]}", quiet=True) if self.brief else Items(lines, title))
        return elements
