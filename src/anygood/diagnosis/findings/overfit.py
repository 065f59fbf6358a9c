"""The model does far better on the rows that it has seen."""

from anygood.diagnosis.evidence import GAP, Evidence, Symptom
from anygood.formatting import percent
from anygood.result import Finding

# A flexible model earns its gap if it beats a plain one on unseen rows by this factor.
BEATS = 1.02


def find(evidence: Evidence) -> Finding | None:
    gap, fit = evidence.gap, evidence.fit
    if gap.ratio < GAP:
        return None
    simpler = evidence.simpler
    rung = fit.better_rung if fit and not fit.better_is_richer else None
    # A plain model's own gap takes out the luck of the split, so less certainty is needed of the rest.
    if not rung and gap.z < (1.65 if simpler else 2.6):
        return None
    if simpler and gap.ratio / max(1, simpler.hardship) < GAP:
        return None
    if fit and fit.coefficients and evidence.train_scores and len(fit.coefficients) < evidence.train_scores.n / 10:
        # Least squares with ten rows for each term cannot learn enough noise for such a gap.
        return None
    bias = evidence.scores["bias"]
    scatter = max(0, gap.test**2 - evidence.value("bias") ** 2) ** 0.5
    if bias.excludes(0) and (scatter < GAP * gap.train or scatter < abs(evidence.value("bias"))):
        raise Symptom("bias")
    text = f"RMSE is {evidence.unit(gap.train)} on the training rows but {evidence.unit(gap.test)} on the test rows"
    data = {"train_rmse": gap.train, "test_rmse": gap.test, "simpler_over_model": simpler and simpler.against_model}
    if simpler and simpler.against_model >= BEATS and not rung:
        text += f". The model still beats {simpler.name} there by {percent(1 - 1 / simpler.against_model)}."
        return Finding("overfit", "info", text, "Quote the test scores, never the training ones.", data)
    if simpler or rung:
        text += ": the model has learned noise."
    else:
        text += ". With the feature columns, it could be checked against a plain model."
    if simpler and simpler.against_model < BEATS:
        text += (
            f" On the test rows, {simpler.name} does {'better' if simpler.against_model < 1 / BEATS else 'as well'}."
        )
    elif rung:
        text += f" A simpler model ({rung}) does better in cross-validation."
    step = "Use a simpler or more regularised model, or more rows."
    return Finding("overfit", "warning", text, step, data, 1 - (gap.train / gap.test) ** 2)
