"""The model does far better on the rows that it has seen."""

from anygood.diagnosis import needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.gap import MATERIAL_GAP
from anygood.diagnosis.rule import Bearing, Cause, Rule, Sign
from anygood.formatting import percent

# A flexible model earns its gap if it beats a plain one on unseen rows by this factor.
BEATS = 1.02
# Standard errors for a one-sided 0.5%. A plain model's own gap takes out the luck of the split, and then 5% will do.
SURE = 2.6
SURE_BESIDE_PLAIN = 1.65
# Least squares with this many rows for each term cannot learn enough noise for a material gap.
ROWS_A_TERM = 10


def find(evidence: Evidence) -> Sign | None:
    gap, fit = evidence.gap, evidence.fit
    rung = fit.better_rung if fit and not fit.better_is_richer else None
    if not _has_own_gap(evidence, confirmed=rung is not None):
        return None
    simpler, causes = evidence.simpler, _causes(evidence)
    text = f"RMSE is {evidence.unit(gap.train)} on the training rows but {evidence.unit(gap.test)} on the test rows"
    data = {"train_rmse": gap.train, "test_rmse": gap.test, "simpler_over_model": simpler and simpler.against_model}
    if simpler and simpler.against_model >= BEATS and not rung:
        text += f". The model still beats {simpler.name} there by {percent(1 - 1 / simpler.against_model)}."
        step = "Quote the test scores, never the training ones."
        return Sign(severity="info", text=text, next_step=step, data=data, causes=causes)
    if simpler and simpler.against_model < BEATS:
        how = "better" if simpler.against_model < 1 / BEATS else "as well"
        text += f": the model has learned noise. On the test rows, {simpler.name} does {how}."
    elif rung:
        text += f": the model has learned noise. A simpler model ({rung}) does better in cross-validation."
    else:
        text += ". With the feature columns, it could be checked against a plain model."
    step = "Use a simpler or more regularised model, or more rows."
    return Sign(text=text, next_step=step, data=data, share=gap.share, causes=causes)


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
    headline="it does far better on its training rows",
    figure="train_and_test",
    needs=(needs.gap,),
    bearing=Bearing.TOO_FLEXIBLE,
)
