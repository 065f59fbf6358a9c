"""The test rows are easier than the training rows, or this split is unusual."""

from anygood.diagnosis.evidence import GAP, Evidence, Symptom
from anygood.formatting import percent
from anygood.result import Finding

RARE = 0.005


def find(evidence: Evidence) -> Finding | None:
    gap, repeats = evidence.gap, evidence.fit.repeated_splits if evidence.fit else None
    errors = f"RMSE is {evidence.unit(gap.train)} on the training rows and {evidence.unit(gap.test)} on the test rows"
    data = {"train_rmse": gap.train, "test_rmse": gap.test}
    step = "Judge it on more than one split, as with --cv 5."
    if gap.ratio <= 1 / GAP and gap.z > 2.9:
        cause = "an easier period" if evidence.roles.time else "luck"
        text = f"{errors}. Unseen rows should not be easier: it is {cause}, or a leak."
        return Finding("lucky_split", "warning", text, "Check that the test rows were truly unseen. " + step, data, 0.1)
    if repeats and max(repeats.ratio / repeats.median, repeats.median / repeats.ratio) >= GAP:
        rarity = min(repeats.share_as_large, 1 - repeats.share_as_large)
        if rarity + 1 / repeats.splits <= 2 * RARE:
            side = "harsher" if repeats.share_as_large < 0.5 else "kinder"
            text = f"{errors}. This split is {side} than {percent(1 - rarity)} of {repeats.splits:,} others."
            return Finding("lucky_split", "warning", text, step, data | {"repeated_splits": repeats}, 0.1)
    if not evidence.roles.time and evidence.harder_test_rows:
        explained(evidence)
        text = (
            f"{errors}. A plain model has the same gap, so the test rows are harder, or differ from the training rows."
        )
        return Finding("lucky_split", "warning", text, step, data, 0.1)
    return None


def explained(evidence: Evidence) -> None:
    """Leave harder test rows to the pattern in them, if one was found."""
    if evidence.value("bias") ** 2 > 0.1 * evidence.value("mse") and evidence.scores["bias"].excludes(0):
        raise Symptom("bias")
    if effects := [effect for effect in evidence.search.effects if effect.share > 0.1]:
        raise Symptom(effects[0].pattern.code)
