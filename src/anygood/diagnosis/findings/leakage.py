"""The model has seen the answers, so the scores say little about new cases."""

from dataclasses import replace

import numpy as np

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Bearing, Rule, Sign, Skipped
from anygood.formatting import listing, percent
from anygood.measures.overlap import Overlap, Twins
from anygood.result import Severity

# A smaller share of the test rows, or periods, cannot move a score.
MATERIAL_SHARE = 0.01
# With this share of the test groups in training, the split was not by group at all.
SERIOUS_GROUP_SHARE = 0.05
# Standard errors that chance exceeds once in a thousand times.
SURE = 3.1
# RMSE on the rows without a twin over that on all: from the first it is a warning, and from the second serious.
FLATTERY = 1.05
GROSS_FLATTERY = 1.25
FEWEST_OTHERS = 10
# A model with an R² this high has worked out the actual value, not predicted it.
ALL_BUT_EXACT = 1 - 1e-6
# Predictions are suspiciously close if their median miss is under this share of the actual values' median deviation.
CLOSE = 0.025
# A leak has no share of the error. A mild one ranks like a modest pattern, and a serious one before everything.
MILD_SHARE = 0.1
SERIOUS_RANK = 2.0


def find(evidence: Evidence) -> Sign | Skipped | None:
    found = [_answer_in_features(evidence)]
    if overlap := evidence.overlap:
        found += [_shared_rows(evidence, overlap.twins), _shared_groups(evidence, overlap), _future(evidence, overlap)]
    elif not found[0]:
        return Skipped("It needs the training rows. No few columns here add up to the actual value.")
    return max(filter(None, found), key=lambda sign: sign.severity == "serious", default=None)


def _leak(kind: str, severity: Severity, text: str, step: str, **data: object) -> Sign:
    sign = Sign(severity=severity, text=text, next_step=step, data={"kind": kind, **data}, share=MILD_SHARE)
    if severity != "serious":
        return sign
    return replace(
        sign, share=1.0, rank=SERIOUS_RANK, in_verdict="Do not trust these scores: the model has seen the answers."
    )


def _answer_in_features(evidence: Evidence) -> Sign | None:
    names, fit = evidence.space.reproducers, evidence.fit
    if not names or (fit and not set(names) <= set(fit.features)):
        return None
    text = f"{listing(names)} {'gives' if len(names) == 1 else 'together give'} {evidence.roles.actual} exactly"
    step = f"Train without {listing(names)}, unless that is known before the answer is."
    if fit or (len(names) > 1 and evidence.value("r2") > ALL_BUT_EXACT):
        sign = _leak("features", "serious", text + ", so the model can read off the answer.", step, columns=names)
        return replace(sign, voids_patterns=True)
    if evidence.exact:
        return None
    # Which columns the model was given is not known here. Only how close it comes can hint at that.
    deviation = np.median(np.abs(evidence.test.actual - np.median(evidence.test.actual)))
    if len(names) > 1 and evidence.value("median_miss") < CLOSE * deviation:
        text += ", and the predictions are very close. If the model was given them, it has read off the answer."
        return _leak("features", "warning", text, step, columns=names)
    text += ". The errors are too large for the model to have used that."
    return _leak("features", "info", text, "Never train on these columns.", columns=names)


def _shared_rows(evidence: Evidence, twins: Twins | None) -> Sign | None:
    if twins is None:
        return None
    share = twins.tested[twins.shared].sum() / twins.tested.sum()
    # In a random split, a test row is as likely to have a twin in training as a training row is.
    natural = twins.trained[twins.trained > 1].sum() / twins.trained.sum()
    text = f"{percent(share)} of the test rows are also in the training rows"
    step, data = "Drop the copies before splitting, and score again.", {"share": share, "natural_share": natural}
    if share - natural >= max(MATERIAL_SHARE, SURE * _error_of_difference(twins, share, natural)):
        return _leak("rows", "serious", f"{text}, where only {percent(natural)} repeat within training.", step, **data)
    if (ratio := _flattery(twins, evidence.model)) is None:
        return None
    others = evidence.unit(ratio * evidence.value("rmse"))
    text += f", and they flatter the score: RMSE on the others is {percent(ratio - 1)} higher, about {others}."
    return _leak("rows", "serious" if ratio >= GROSS_FLATTERY else "warning", text, step, **data, flattery=ratio)


def _error_of_difference(twins: Twins, share: float, natural: float) -> float:
    """The standard error of two shares' difference. Copies come in clumps, and within training in pairs."""
    tested, trained, clumps = twins.tested.sum(), twins.trained.sum(), twins.tested[twins.shared]
    common = (share * tested + natural * trained) / (tested + trained)
    return float(np.sqrt(common * (1 - common) * (clumps @ clumps / clumps.sum() / tested + 2 / trained)))


def _flattery(twins: Twins, model: str) -> float | None:
    """Give RMSE without the shared rows over RMSE with them, if that is material and beyond chance."""
    squared, rows, sides = twins.squared_error[model], twins.tested, (twins.shared, ~twins.shared)
    if rows[~twins.shared].sum() < FEWEST_OTHERS or not squared.any() or not twins.are_copies:
        return None
    shared, others = (squared[side].sum() / rows[side].sum() for side in sides)
    variance = np.var(squared / rows) * sum(rows[side] @ rows[side] / rows[side].sum() ** 2 for side in sides)
    ratio = float(others * rows.sum() / squared.sum()) ** 0.5
    return ratio if ratio >= FLATTERY and others - shared >= SURE * np.sqrt(variance) else None


def _shared_groups(evidence: Evidence, overlap: Overlap) -> Sign | None:
    if not (share := overlap.groups):
        return None
    text = (
        f"{percent(share)} of the test rows' groups ({listing(evidence.roles.group)}) are also in the "
        "training rows, so the score says little about new ones."
    )
    step = "Hold out whole groups. If the model will only ever see these groups, add --time or leave out --group."
    return _leak("groups", "serious" if share >= SERIOUS_GROUP_SHARE else "warning", text, step, share=share)


def _future(evidence: Evidence, overlap: Overlap) -> Sign | None:
    if (share := overlap.periods) < MATERIAL_SHARE:
        return None
    text = f"The training rows run past {percent(share)} of the test periods, so the model has seen the future."
    step = "Train on the past and test on what follows. If order does not matter here, give --time none."
    # A shuffle that the user chose, or dates that the user never called time, may do no harm.
    mild = evidence.training.split not in (None, "column") or overlap.unasked_shuffle
    return _leak("time", "warning" if mild else "serious", text, step, share=share)


RULE = Rule(
    "leakage",
    find,
    kind="trust",
    title="Answers that it has seen",
    headline="the test is not clean",
    bearing=Bearing.IN_DOUBT,
)
