"""What each section says about one model. A section that does not apply is empty."""

import math
from dataclasses import dataclass

from anygood.formatting import Unit, count, listing, percent
from anygood.metrics.catalogue import METRICS
from anygood.rendering.elements import IN_WORKBOOK, Element, Flag, Items, Slot, Switch, Text
from anygood.rendering.numbers import share, written
from anygood.rendering.tables import drivers, fitting, forecasts, margins, places, scores, worst
from anygood.rendering.tables.checks import kind_of
from anygood.rendering.terms import explained
from anygood.rendering.tiles import cost_rates
from anygood.result import About, Finding, ModelResult, Result

MAIN_SCORES = ("mae", "rmse", "bias", "r2", "mape", "wape")
NAMED_HURT = 5
# A longer equation would bury what follows it.
SHORT_EQUATION = 12
# These bound a report with many `by` columns: how many get a table, how many a figure, and the rows of all the tables.
MAX_SEGMENT_TABLES = 12
MAX_SEGMENT_FIGURES = 4
MAX_SEGMENT_ROWS = 240
# These figures are a finding's own bars, or one for each of its terms.
DRAWN_OTHERWISE = ("weak_segment", "underfit")


@dataclass(frozen=True)
class Lengths:
    """Where long tables and lists are cut."""

    rows: int
    worst_rows: int
    readings: int


@dataclass(frozen=True)
class Sections:
    result: Result
    name: str
    most: Lengths

    @property
    def model(self) -> ModelResult:
        return self.result.models[self.name]

    @property
    def about(self) -> About:
        return self.result.about

    def remarks(self) -> list[Element]:
        """What the verdict adds to its conclusion."""
        model = self.model
        rest = model.verdict.text.removeprefix(model.conclusion or model.verdict.text).strip()
        return [Text(rest)] if rest else []

    def findings(self) -> list[Flag]:
        return [self._flag(each) for each in self.model.findings]

    def _flag(self, finding: Finding) -> Flag:
        figures = [Slot("finding", finding.code)] if finding.bars else []
        if finding.figure == "underfit" and self.model.figures:
            figures += [Slot("underfit", term) for term in self.model.figures.terms]
        if finding.figure and finding.figure not in DRAWN_OTHERWISE:
            figures.append(Slot(finding.figure))
        return Flag(
            kind=kind_of(finding),
            text=finding.text,
            next_step=finding.next_step,
            title=finding.title,
            code=finding.code,
            figures=tuple(figures),
            terms=explained([finding.text, finding.next_step]),
        )

    def summary(self) -> list[str]:
        """The main results, but for those that an answer gives."""
        return [line for line in self.model.summary if not any(line in each.text for each in self.model.answers)]

    def _unsaid(self, *texts: str | None, quiet: bool = False) -> list[Element]:
        return [Text(text, quiet) for text in texts if text and not any(text in line for line in self.model.summary)]

    def main_score_names(self) -> list[str]:
        metric, main = self.result.decision.metric, [*MAIN_SCORES]
        main += [metric, "cost"] if self.model.costs else [metric]
        if metric in places.DEVIANCES:
            main += ["actual_to_expected", "gini"]
        if self.model.scores.get("mase").value is not None:
            main += ["mase", "rmsse"]
        return [name for name in dict.fromkeys(main) if name in self.model.scores.values]

    def scores(self, names: list[str]) -> list[Element]:
        decision = self.result.decision
        return scores.scores(self.model, self.about, names) + self._unsaid(decision.why, decision.context, quiet=True)

    def more_scores(self) -> list[Element]:
        """A later release's scores have no label here."""
        shown = {*self.main_score_names(), "cost"}
        return scores.scores(
            self.model, self.about, [n for n in self.model.scores.values if n in METRICS.keys() - shown]
        )

    def train_and_test(self) -> list[Element]:
        if "train" not in self.model.metrics:
            return []
        table = scores.scores(self.model, self.about, ["mae", "rmse", "r2"])
        return [Slot("train_and_test"), *table]

    def change(self) -> list[Element]:
        if not self.model.change:
            return []
        given = (self.result.options or {}).get("reference", "(")
        named = [] if str(given).startswith("(") else [Text(f"The reference is {given}.", quiet=True)]
        return [Text(self.model.change.text), *named, Slot("finding", "worse")]

    def simple_rules(self) -> list[Element]:
        table = scores.baselines(self.model, self.about)
        return [Slot("baselines"), *table] if table else []

    def value_added(self) -> list[Element]:
        table = forecasts.value_added(self.model, self.about, NAMED_HURT)
        return [*([Slot("setbacks")] if self.model.setbacks else []), *table]

    def headroom(self) -> list[Element]:
        if not (room := self.model.headroom) or not room.gain.value:
            return []
        metric = METRICS[places.point_metric(self.result)].in_sentence
        return [Text(f"The best model or change that was tried lowers {metric} by {share(room.gain)}.")]

    def margin(self) -> list[Element]:
        return margins.ranges(self.model, self.about) + margins.tolerances(self.model, self.about)

    def own_intervals(self) -> list[Element]:
        if not (every := self.model.own_intervals):
            return []
        return [
            *self._unsaid(*(each.text for each in every)),
            Slot("calibration"),
            *margins.own_intervals(self.model, self.about),
        ]

    def quantiles(self) -> list[Element]:
        return [Slot("calibration"), *margins.quantiles(self.model, self.about)] if self.model.quantiles else []

    def tenths(self) -> list[Element]:
        return [Slot("tenths"), *table] if (table := margins.tenths(self.model)) else []

    def series(self) -> list[Element]:
        drawn, reasons = (
            self.model.figures.series if self.model.figures else [],
            {"worst": "weak", "largest": "large"},
        )
        options = {f"{each.label} ({reasons[each.chosen_as]})": Slot("series", each.label) for each in drawn}
        switch: list[Element] = [Switch("Series", options)] if options else []
        return switch + forecasts.fix_first(self.model, self.about, self.most.rows)

    def segments(self, columns: list[str]) -> list[Element]:
        shown, rest = columns[:MAX_SEGMENT_TABLES], columns[MAX_SEGMENT_TABLES:]
        elements: list[Element] = []
        for place, column in enumerate(shown):
            if place < MAX_SEGMENT_FIGURES:
                elements.append(Slot("segments", column))
            most = min(self.most.rows, MAX_SEGMENT_ROWS // len(shown))
            elements += places.segments(column, self.model.segments[column], most, self.result)
        if rest:
            elements.append(Text(f"There are also segments of {listing(rest)}. {IN_WORKBOOK}", quiet=True))
        return elements

    def worst(self) -> list[Element]:
        table = worst.worst(self.model, self.about, self.most.worst_rows)
        return [*table, Slot("worst")] if table else []

    def cost(self) -> list[Element]:
        if not (spent := self.model.costs):
            return []
        model, money = self.model, Unit(self.about.currency)
        sentences = [
            cost_rates(self.result),
            f"The misses cost {written(spent.per_row, money)} a row, and {money(spent.total)} in all.",
        ]
        if spent.share_too_high is not None and spent.share_too_low is not None:
            low, high = percent(spent.share_too_low), percent(spent.share_too_high)
            sentences.append(f"Predicting too low makes up {low} of that, and predicting too high {high}.")
        baseline = next((each for each in model.baselines if each.name == spent.baseline), None)
        if spent.saving and math.isfinite(spent.saving) and baseline:
            change = f"saves {money(spent.saving)}" if spent.saving > 0 else f"costs {money(-spent.saving)} more"
            where = f", on the {count(baseline.n, 'row')} that have both" if baseline.n < model.scores.n else ""
            sentences.append(f"Against {baseline.text}, the model {change}{where}.")
        advice = model.moving_remedy or model.fix
        return [Text(" ".join(sentences)), *([Text(advice.text)] if advice else []), Slot("cost")]

    def drivers(self) -> list[Element]:
        every = self.model.drivers
        if not (table := drivers.importances(every, places.point_metric(self.result), self.most.readings)):
            return []
        return [Slot("drivers"), *(Slot("effect", each.column) for each in every if each.curve), *table]

    def equation(self) -> list[Element]:
        fit = self.model.fit
        return [Text(fit.equation)] if fit and fit.equation and len(fit.coefficients or ()) <= SHORT_EQUATION else []

    def fit(self) -> list[Element]:
        if not (fit := self.model.fit):
            return []
        elements = [Text(f"Model: {fit.description}."), *self.equation()]
        if readings := drivers.readings_by_importance(fit, self.model.drivers)[: self.most.readings]:
            if len(readings) < len(fit.readings) or not self.equation():
                readings.append(f"There are {len(fit.coefficients or ()):,} coefficients. {IN_WORKBOOK}")
            elements.append(Items(readings))
        luck = fit.repeated_splits.text if fit.repeated_splits else None
        return [
            *elements,
            *fitting.folds(fit.folds, self.most.rows),
            *self._unsaid(luck, fit.ladder_text, fit.learning_text),
            *(Text(note, quiet=True) for note in fit.notes),
            Slot("ladder"),
            Slot("learning_curve"),
            *fitting.ladder(fit.ladder),
        ]
