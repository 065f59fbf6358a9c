"""The columns still predict the error."""

from dataclasses import dataclass

from anygood.diagnosis import causes, needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.contest.refits import plainest
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import shape
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.columns import Column
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import listing
from anygood.result import Remedy
from anygood.training import Product

# Rare levels are lumped together. Past this share of the rows, the part of the error that goes unseen there matters.
LUMPED_SHARE = 0.05
# A column that sets fewer rows apart, and under this share of them, describes those rows and no pattern.
FEWEST_APART = 10
LEAST_SHARE_APART = 0.1
# A curve in a column is refitted with each of these terms, plainest first.
CURVES = (("{}", "{}"), ("log({})",), ("{}", "{}", "{}"))


@dataclass(frozen=True)
class Missed:
    """A term that the errors still follow."""

    effect: Effect
    words: str
    columns: list[str]

    def products(self, curve: Product) -> list[Product]:
        if self.effect.pattern.form is PatternForm.CURVE:
            return [tuple(factor.format(self.columns[0]) for factor in curve)]
        if self.effect.pattern.form is PatternForm.PRODUCT:
            return [tuple(self.columns)]
        return [(name,) for name in self.columns]

    @property
    def plainly(self) -> str:
        if self.effect.pattern.form is PatternForm.PRODUCT:
            return f"the combined effect of {listing(self.columns)}"
        return listing(self.columns) if self.effect.pattern.form is PatternForm.MIX else self.words

    @property
    def nonlinear(self) -> bool:
        return self.effect.pattern.form in (PatternForm.CURVE, PatternForm.PRODUCT)


def find(evidence: Evidence) -> Sign | None:
    if not (missed := _missed(evidence)):
        return None
    effects, nonlinear = [each.effect for each in missed], missed[0].nonlinear
    terms = list(dict.fromkeys(each.words for each in missed))
    columns = list(dict.fromkeys(name for each in missed for name in each.columns))
    share = sum(effect.share for effect in effects)
    corrected = _corrected(evidence, missed, terms)
    text = _structure(evidence, effects, terms, remedies.share_in_words(share, corrected, evidence.loss))
    if not evidence.fit and not nonlinear:
        text += " That counts only if it is known when you predict."
    if had := [each.words for each in missed if _in_model(evidence, each)]:
        text += f" The model has {listing(had)}, but the effect on these rows is not the one that it learned."
    return Sign(
        text=text,
        data={
            "columns": columns,
            "terms": terms,
            "columns_of": {each.words: each.columns for each in missed},
            "better_model": None,
            "nonlinear": nonlinear,
        },
        share=share,
        causes=[*([] if nonlinear else causes.lack_of_signal(evidence, keep=True)), causes.LEARNED_NOISE],
    ).with_remedy(_refitted(evidence, missed) or corrected)


def _missed(evidence: Evidence) -> list[Missed]:
    effects = evidence.search.found(PatternKind.COLUMNS)
    if evidence.training.refit:
        effects = [effect for effect in effects if not any(map(_sets_few_apart, effect.pattern.columns))]
    missed = [Missed(each, _term(each.pattern), [column.name for column in each.pattern.columns]) for each in effects]
    if bent := shape.bend(evidence):
        return [Missed(bent[0], f"a curve in {bent[1]}", [bent[1]]), *missed]
    return missed


def _sets_few_apart(column: Column) -> bool:
    rows = len(column.series)
    apart = rows - int(column.series.unique_counts().to_numpy().max())
    return apart < min(FEWEST_APART, LEAST_SHARE_APART * rows)


def _in_model(evidence: Evidence, missed: Missed) -> bool:
    return evidence.fit is not None and not missed.nonlinear and set(missed.columns) <= set(evidence.fit.features)


def _refitted(evidence: Evidence, missed: list[Missed]) -> Remedy | None:
    """Fit again with the terms that the model lacks. A part of a date is no column, and cannot be asked for."""
    table = set(evidence.test.rows.columns)
    lacking = [each for each in missed if not _in_model(evidence, each) and table.issuperset(each.columns)]
    if not lacking:
        return None
    action = f"Adding {listing(dict.fromkeys(each.words for each in lacking))}"
    tried = [
        evidence.refits.adding(action, _allowing(lacking), (term for each in lacking for term in each.products(curve)))
        for curve in CURVES
    ]
    if not any(tried):
        return None
    return plainest([*tried, evidence.refits.logarithm(), evidence.refits.better_rung()])


def _corrected(evidence: Evidence, missed: list[Missed], terms: list[str]) -> Remedy:
    has_them = evidence.fits_training_closely or any(_in_model(evidence, each) for each in missed)
    action = f"Correcting for {listing(terms)}" if has_them else f"Adding {listing(terms)}"
    lines = [term for each in missed for term in evidence.terms_of(each.effect)]
    return remedies.adding(evidence.trial, action, lines, _allowing(missed))


def _allowing(missed: list[Missed]) -> str:
    return f"allowing for {listing(dict.fromkeys(each.plainly for each in missed), most=3)}"


def _term(pattern: Candidate) -> str:
    names = [column.name for column in pattern.columns]
    if pattern.form is PatternForm.MIX:
        return f"a mix of columns ({', '.join(names)})"
    return f"a curve in {names[0]}" if pattern.form is PatternForm.CURVE else " × ".join(names)


def _structure(evidence: Evidence, effects: list[Effect], terms: list[str], share: str) -> str:
    verb = "explains" if len(terms) == 1 else "explain"
    levels = [effect.pattern.columns[0].counts for effect in effects if effect.pattern.form is PatternForm.LEVELS]
    if "at least" not in share and any(counts[-1] > LUMPED_SHARE * counts.sum() for counts in levels):
        verb += " at least"
    return f"Structure is left: {listing(terms)} still {verb} {share} of the squared error{evidence.pooled}."


def _columns(evidence: Evidence) -> str | None:
    return None if evidence.space.columns else "There are no other columns to predict the error from."


RULE = Rule(
    "underfit",
    find,
    kind="flaw",
    title="A pattern that it misses",
    headline="it misses a pattern in the data",
    figure="underfit",
    needs=(needs.central, _columns, needs.search),
    bearing=Bearing.TOO_SIMPLE,
    pattern=PatternKind.COLUMNS,
    overlaps=("shape", "headroom"),
)
