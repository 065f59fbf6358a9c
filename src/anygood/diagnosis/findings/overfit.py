"""The model does far better on the rows that it has seen."""

from dataclasses import replace

from anygood.diagnosis import needs
from anygood.diagnosis.contest import remedies
from anygood.diagnosis.contest.holdout import Holdout
from anygood.diagnosis.contest.refits import as_good_as
from anygood.diagnosis.contest.simpler import Simpler
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.gap import MATERIAL_GAP
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign
from anygood.result import Remedy

# Standard errors for a one-sided 0.5%. A plain model's own gap takes out the luck of the split, and then 5% will do.
SURE = 2.6
SURE_BESIDE_PLAIN = 1.65
# Least squares with this many rows for each term cannot learn enough noise for a material gap.
ROWS_A_TERM = 10
HARMLESS = "It does better on rows that it has seen, so quote only its test scores."
UNSURE = "Judge it on more rows, to see how much a steadier model gains."


def find(evidence: Evidence) -> Sign | None:
    gap, fit = evidence.gap, evidence.fit
    rung = fit.better_rung if fit and not fit.better_is_richer else None
    if not _has_own_gap(evidence, confirmed=rung is not None):
        return None
    simpler, causes = evidence.simpler, _causes(evidence)
    text = f"RMSE is {evidence.unit(gap.train)} on the training rows but {evidence.unit(gap.test)} on the test rows"
    data = {"train_rmse": gap.train, "test_rmse": gap.test, "simpler_over_model": simpler and simpler.against_model}
    sign = Sign(text=text, data=data, share=gap.share, causes=causes)
    if not simpler:
        text += ". With the feature columns, it could be checked against a plain model."
        return replace(
            sign,
            text=text,
            next_step="Quote only its test scores. To see if a simpler model does better, add its input columns.",
        )
    if remedy := _better_model(evidence, simpler):
        return replace(sign, text=f"{text}: the model has learned noise.", next_step=UNSURE).with_remedy(
            remedy, warn=True
        )
    text += ". That does no harm here, as no steadier model did clearly better."
    step = "Quote the test scores, never the training ones."
    return replace(sign, kind="trait", severity="info", text=text, next_step=step, share=0.0, gist=HARMLESS)


def _better_model(evidence: Evidence, simpler: Simpler) -> Remedy | None:
    """A gap is a flaw only if it costs something on the test rows."""
    trial = Holdout(evidence.test, evidence.model, evidence.loss)
    plain = remedies.replacing(trial, f"Using {simpler.name} instead", simpler.predicted, "a simpler model")
    found = [plain] if (plain.gain.value or 0) >= remedies.MATERIAL_GAIN else []
    if not evidence.why_no_search and evidence.challenger.wins:
        found.append(evidence.challenger.remedy)
    if (rung := evidence.refits.better_rung()) and (rung.gain.value or 0) >= remedies.MATERIAL_GAIN:
        found.append(rung)
    if not found:
        return None
    best = max(found, key=lambda each: each.gain.value or 0)
    return as_good_as(best.gain, evidence.refits.other_models()) or best


def _has_own_gap(evidence: Evidence, confirmed: bool) -> bool:
    """Whether the gap is material, beyond chance or `confirmed` by cross-validation, and the model's own doing."""
    gap, fit, trained = evidence.gap, evidence.fit, evidence.train_scores
    if gap.ratio < MATERIAL_GAP:
        return False
    if fit and fit.coefficients and trained and len(fit.coefficients) < trained.n / ROWS_A_TERM:
        return False
    if not (simpler := evidence.simpler):
        return confirmed or gap.z >= SURE
    return (confirmed or gap.z >= SURE_BESIDE_PLAIN) and gap.ratio / max(1, simpler.hardship) >= MATERIAL_GAP


def _causes(evidence: Evidence) -> list[Cause]:
    """A shift makes a gap too. It accounts for one if the scatter around it has none, or is the smaller part."""
    gap, bias = evidence.gap, abs(evidence.value("bias"))
    scatter = max(0, gap.test**2 - bias**2) ** 0.5
    return (
        [Cause("bias")] if evidence.scores["bias"].excludes(0) and scatter < max(MATERIAL_GAP * gap.train, bias) else []
    )


RULE = Rule(
    "overfit",
    find,
    kind="flaw",
    title="Far worse on new rows",
    headline="it does far worse on new rows than on its own",
    figure="train_and_test",
    needs=(needs.gap,),
    bearing=Bearing.TOO_FLEXIBLE,
)
