"""The columns still predict the error."""

from anygood.diagnosis import causes, needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import shape
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import listing, percent

# Rare levels are lumped together. Past this share of the rows, the part of the error that goes unseen there matters.
LUMPED_SHARE = 0.05


def find(evidence: Evidence) -> Sign | None:
    effects = evidence.search.found(PatternKind.COLUMNS)
    terms = [_term(effect.pattern) for effect in effects]
    columns = [column.name for effect in effects for column in effect.pattern.columns]
    if bent := shape.bend(evidence):
        effects, terms, columns = [bent[0], *effects], [f"a curve in {bent[1]}", *terms], [bent[1], *columns]
    terms, columns = list(dict.fromkeys(terms)), list(dict.fromkeys(columns))
    share = sum(effect.share for effect in effects)
    if not effects:
        return None
    nonlinear = effects[0].pattern.form in (PatternForm.CURVE, PatternForm.PRODUCT)
    action = f"Correcting for {listing(terms)}" if evidence.fits_training_closely else f"Adding {listing(terms)}"
    remedy = remedies.adding(evidence.trial, action, [term for each in effects for term in evidence.terms_of(each)])
    text = _structure(evidence, effects, terms, share)
    if not evidence.fit and not nonlinear:
        text += " That counts only if it is known when you predict."
    return Sign(
        text=text,
        data={"columns": columns, "terms": terms, "better_model": None, "nonlinear": nonlinear},
        share=share,
        causes=[*([] if nonlinear else causes.lack_of_signal(evidence, keep=True)), causes.LEARNED_NOISE],
    ).with_remedy(remedy)


def _term(pattern: Candidate) -> str:
    names = [column.name for column in pattern.columns]
    if pattern.form is PatternForm.MIX:
        return f"a mix of columns ({', '.join(names)})"
    return f"a curve in {names[0]}" if pattern.form is PatternForm.CURVE else " × ".join(names)


def _structure(evidence: Evidence, effects: list[Effect], terms: list[str], share: float) -> str:
    verb = "explains" if len(terms) == 1 else "explain"
    levels = [effect.pattern.columns[0].counts for effect in effects if effect.pattern.form is PatternForm.LEVELS]
    if any(counts[-1] > LUMPED_SHARE * counts.sum() for counts in levels):
        verb += " at least"
    return f"Structure is left: {listing(terms)} still {verb} {percent(share)} of the squared error{evidence.pooled}."


def _columns(evidence: Evidence) -> str | None:
    return None if evidence.space.columns else "There are no other columns to predict the error from."


RULE = Rule(
    "underfit",
    find,
    kind="flaw",
    headline="it misses a pattern in the data",
    figure="underfit",
    needs=(_columns, needs.search),
    bearing=Bearing.TOO_SIMPLE,
    pattern=PatternKind.COLUMNS,
    overlaps=("shape", "headroom"),
)
