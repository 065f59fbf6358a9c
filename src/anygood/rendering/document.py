"""Decides what a report says, and in which order: in full for every view, and in short for the terminal."""

from dataclasses import replace

from anygood.rendering.brief import brief_of, first_screen
from anygood.rendering.elements import QUESTIONS, Chapter, Document, Element, Items, ModelPart, Section, Slot, Text
from anygood.rendering.sections import Lengths, Sections
from anygood.rendering.tables import forecasts, margins, scores
from anygood.rendering.tables.checks import checks
from anygood.rendering.terms import with_terms
from anygood.result import Result

FULL = Lengths(rows=50, worst_rows=100, readings=12)
SHORT = Lengths(rows=24, worst_rows=3, readings=4)
SHORT_RANKING = 8
SHORT_SCORES = ("mae", "rmse", "r2", "mape")
DEFAULT_WORST_ROWS = 8
MORE = "For everything, give --full or -o report.html. In Python: show(full=True)."


def compose(result: Result, detailed: int = 1, most_models: int = FULL.rows) -> Document:
    """Lay out the leading models. The first few are `detailed`, and the others have only their findings."""
    names = list(dict.fromkeys([result.best, *result.decision.ranking]))[:most_models]
    parts = [
        ModelPart(name, brief_of(result, name), _chapters(Sections(result, name, FULL), place < detailed))
        for place, name in enumerate(names)
    ]
    about, compares = result.about, len(result.models) > 1
    which = [*map(Text, _decision(result)), Slot("comparison"), *scores.ranking(result, FULL.rows)] if compares else []
    totals = Section("Totals", [*(Text(each.text) for each in result.levels), *forecasts.totals(result, FULL.rows)])
    method = Section("Method", [Items(about.method)] if about.method else [])
    return Document(
        brief=first_screen(result),
        opening=_filled([Chapter("Which model?" if compares else "Totals", which, [totals])]),
        models=parts,
        closing=_filled([Chapter("What was judged", [Items(about.notes)] if about.notes else [], [method])]),
    )


def _decision(result: Result) -> list[str]:
    return [text for text in (result.decision.text, *(each.text for each in result.decision.other_picks)) if text]


def _chapters(of: Sections, detailed: bool) -> list[Chapter]:
    model = of.model
    found = Chapter("What was found", [*of.findings(), *of.remarks()])
    if not detailed:
        return _filled([found])
    said: dict[str, list[Element]] = {
        each.question: [Text(f"{each.answer.capitalize()}. {each.text}")] for each in model.answers
    }
    errors = ("fitted_line", "predicted_vs_actual", "residuals", "misses", "qq")
    trust = [Section("Training against test", of.train_and_test()), Section("Since the earlier check", of.change())]
    skill = [Section("Simple rules", of.simple_rules()), Section("Value added", of.value_added())]
    best = [Section("What drives the predictions", of.drivers()), Section("The fitted model", of.fit())]
    size = [
        Section("Scores", of.scores(of.main_score_names())),
        Section("Margin of error", of.margin()),
        Section("Cost", of.cost()),
        Section("The model's own intervals", of.own_intervals()),
        Section("Quantiles", of.quantiles()),
        Section("The errors", [*map(Slot, errors)]),
        Section("By tenth of the prediction", of.tenths()),
        Section("More scores", of.more_scores()),
    ]
    places = [
        Section("Series", of.series()),
        Section("Over time", [Slot("over_time"), Slot("error_over_time")]),
        Section("Segments", of.segments(list(model.segments))),
        Section("Worst rows", of.worst()),
    ]
    return _filled(
        [
            replace(found, sections=[Section("Every check", checks(model))]),
            Chapter(QUESTIONS["trust"], said.get("trust", []), trust),
            Chapter(QUESTIONS["skill"], said.get("skill", []), skill),
            Chapter(QUESTIONS["best"], said.get("best", []) + of.headroom(), best),
            Chapter("How far off is it?", [Items(of.summary())] if of.summary() else [], size),
            Chapter("Where does it miss?", [], places),
        ]
    )


def _filled(chapters: list[Chapter]) -> list[Chapter]:
    """Leave out what is empty, and explain the terms in the rest. Findings explain their own."""
    filled = [
        Chapter(
            chapter.title,
            with_terms(chapter.elements),
            [Section(each.title, with_terms(each.elements)) for each in chapter.sections if each.elements],
        )
        for chapter in chapters
    ]
    return [chapter for chapter in filled if chapter.elements or chapter.sections]


def digest(result: Result) -> Document:
    """After the first screen come the findings, the main results, and only the tables that the user asked for."""
    about, brief, worst = result.about, first_screen(result), len(result.models[result.best].worst)
    asked_for_rows = about.shown or worst > DEFAULT_WORST_ROWS
    of = Sections(result, result.best, replace(SHORT, worst_rows=worst) if asked_for_rows else SHORT)
    model, deciding = of.model, result.decision.metric
    told = [*brief.expect, *(each.text for each in brief.answers)]
    findings = [
        flag if flag.kind in ("serious", "warning") else replace(flag, next_step=None)
        for flag, finding in zip(of.findings(), model.findings, strict=True)
        if finding.severity != "info" or not any(str(finding.gist) in text for text in told)
    ]
    names = [name for name in of.main_score_names() if name in (*SHORT_SCORES, deciding)]
    ranking = scores.ranking(result, SHORT_RANKING) if len(result.models) > 1 else []
    sections = [
        Section("Which model?", [*map(Text, _decision(result)), *ranking]),
        Section("What was found", [*of.remarks(), *findings]),
        Section(
            "How far off is it?",
            [*map(Text, of.summary()), *of.equation(), *of.scores(names), *margins.tolerances(model, about)],
        ),
        Section("Totals", [*(Text(each.text) for each in result.levels), *forecasts.totals(result, SHORT_RANKING)]),
        Section("Segments", of.segments([name for name in model.segments if name in about.columns.by])),
        Section("Worst rows", of.worst()),
        Section("What was judged", [Text(note, quiet=True) for note in about.notes]),
    ]
    chapter = Chapter("", [], [each for each in sections if each.elements])
    return Document(brief=brief, opening=[chapter], closing=[Chapter("", [Text(MORE, quiet=True)])])
