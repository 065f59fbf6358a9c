"""The columns still predict the error, or a richer model does clearly better."""

from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.diagnosis.findings.shape import bend
from anygood.diagnosis.patterns.candidates import Candidate
from anygood.formatting import listing, percent
from anygood.result import Finding


def find(evidence: Evidence) -> Finding | None:
    if not evidence.scene.columns:
        raise CannotRun("There are no other columns to predict the error from.")
    effects = evidence.search.found("underfit")
    terms = [_term(effect.pattern) for effect in effects]
    columns = [column.name for effect in effects for column in effect.pattern.columns]
    if bent := bend(evidence):
        effects, terms, columns = [bent[0], *effects], [f"a curve in {bent[1]}", *terms], [bent[1], *columns]
    share, terms = sum(effect.share for effect in effects), list(dict.fromkeys(terms))
    sentences, step = [], f"Add {terms[0]} to the model, or try a more flexible one." if terms else ""
    if effects and not evidence.fit and effects[0].pattern.form in ("line", "levels"):
        step = f"Add {terms[0]} to the model, if it is known before the answer is."
    if effects and (evidence.fits_training_closely or effects[0].pattern.form == "together"):
        step = f"Find out why the model misjudges {listing(dict.fromkeys(columns), 4)} here, and retrain on such rows."
    if effects:
        verb = "explains" if len(terms) == 1 else "explain"
        # Rare levels are lumped together, so their part goes unseen.
        lumped = [e.pattern.columns[0].counts for e in effects if e.pattern.form == "levels"]
        verb += " at least" * any(counts[-1] > counts.sum() / 20 for counts in lumped)
        sentences.append(
            f"Structure is left: {listing(terms)} still {verb} {percent(share)} of the squared error{evidence.pooled}."
        )
    fit = evidence.fit
    if fit and fit.better_rung and fit.better_is_richer:
        rmse = {rung.name: rung.validation_rmse for rung in fit.ladder}
        theirs, ours = rmse[fit.better_rung], rmse[evidence.model]
        sentences.append(
            f"Another model ({fit.better_rung}) cuts RMSE from {evidence.unit.brief(ours)} to {evidence.unit(theirs)} "
            "in cross-validation."
        )
        share, step = max(share, 1 - (theirs / ours) ** 2), step or "Try that model, or --model auto."
    if not sentences:
        return None
    data: dict[str, object] = {
        "columns": list(dict.fromkeys(columns)),
        "terms": terms,
        "better_model": fit.better_rung if fit else None,
    }
    data["nonlinear"] = not effects or effects[0].pattern.form in ("curve", "product")
    return Finding("underfit", "warning", " ".join(sentences), step, data, share)


def _term(pattern: Candidate) -> str:
    names = [column.name for column in pattern.columns]
    if pattern.form == "together":
        return f"a mix of columns ({', '.join(names)})"
    return f"a curve in {names[0]}" if pattern.form == "curve" else " × ".join(names)
