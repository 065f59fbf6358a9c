"""The columns still predict the error, or a richer model does clearly better."""

from anygood.diagnosis import causes, needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings import shape
from anygood.diagnosis.patterns.candidates import Candidate, PatternForm, PatternKind
from anygood.diagnosis.patterns.search import Effect
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign
from anygood.formatting import listing, percent

# Rare levels are lumped together. Past this share of the rows, the part of the error that goes unseen there matters.
LUMPED_SHARE = 0.05
NAMED_COLUMNS = 4


def find(evidence: Evidence) -> Sign | None:
    effects = evidence.search.found(PatternKind.COLUMNS)
    terms = [_term(effect.pattern) for effect in effects]
    columns = [column.name for effect in effects for column in effect.pattern.columns]
    if bent := shape.bend(evidence):
        effects, terms, columns = [bent[0], *effects], [f"a curve in {bent[1]}", *terms], [bent[1], *columns]
    terms, columns = list(dict.fromkeys(terms)), list(dict.fromkeys(columns))
    share = sum(effect.share for effect in effects)
    sentences = [_structure(evidence, effects, terms, share)] if effects else []
    fit = evidence.fit
    if fit and fit.better_rung and fit.better_is_richer:
        rmse = {rung.name: rung.validation_rmse for rung in fit.ladder}
        theirs, ours = rmse[fit.better_rung], rmse[evidence.model]
        sentences.append(
            f"Another model ({fit.better_rung}) cuts RMSE from {evidence.unit.brief(ours)} to {evidence.unit(theirs)} "
            "in cross-validation."
        )
        share = max(share, 1 - (theirs / ours) ** 2)
    if not sentences:
        return None
    nonlinear = not effects or effects[0].pattern.form in (PatternForm.CURVE, PatternForm.PRODUCT)
    found = [] if effects else [Cause(shape.RULE.code, least="warning")]
    if not nonlinear:
        found += causes.lack_of_signal(evidence, keep=True)
    return Sign(
        text=" ".join(sentences),
        next_step=_step(evidence, effects[0].pattern, terms[0], columns)
        if effects
        else "Try that model, or --model auto.",
        data={
            "columns": columns,
            "terms": terms,
            "better_model": fit.better_rung if fit else None,
            "nonlinear": nonlinear,
        },
        share=share,
        causes=[*found, causes.LEARNED_NOISE],
        figure=None if effects else "ladder",
    )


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


def _step(evidence: Evidence, pattern: Candidate, term: str, columns: list[str]) -> str:
    if evidence.fits_training_closely or pattern.form is PatternForm.MIX:
        return f"Find out why the model misjudges {listing(columns, NAMED_COLUMNS)} here, and retrain on such rows."
    if not evidence.fit and pattern.form in (PatternForm.LINE, PatternForm.LEVELS):
        return f"Add {term} to the model, if it is known before the answer is."
    return f"Add {term} to the model, or try a more flexible one."


def _columns(evidence: Evidence) -> str | None:
    return None if evidence.space.columns else "There are no other columns to predict the error from."


RULE = Rule(
    "underfit",
    find,
    headline="it misses a pattern in the data",
    figure="underfit",
    needs=(_columns, needs.search),
    bearing=Bearing.TOO_SIMPLE,
    kind=PatternKind.COLUMNS,
)
