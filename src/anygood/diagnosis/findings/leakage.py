"""The model has seen the answers, so the scores say little about new cases."""

import numpy as np
import polars as pl

from anygood.diagnosis.evidence import CannotRun, Evidence
from anygood.formatting import listing, percent
from anygood.result import Finding, Severity
from anygood.roles import LAST_FOLD
from anygood.tally.bottom_k import KEY, BottomK, fingerprint
from anygood.tally.first_pass import ERROR
from anygood.tally.tally import COUNT, IN_TEST

MATERIAL_SHARE, FLATTERY, GROSS_FLATTERY, CLOSE = 0.01, 1.05, 1.25, 0.025
IN_TRAINING = "in training"


def find(evidence: Evidence) -> Finding | None:
    found = [_answer_in_features(evidence)]
    if evidence.train:
        found += [_shared_rows(evidence), _shared_groups(evidence), _future_in_training(evidence)]
    elif not found[0]:
        raise CannotRun("It needs the training rows. No few columns here add up to the actual value.")
    return max(filter(None, found), key=lambda finding: finding.severity == "serious", default=None)


def _leak(kind: str, text: str, step: str, severity: Severity = "serious", **data: object) -> Finding:
    return Finding("leakage", severity, text, step, {"kind": kind, **data}, 1.0 if severity == "serious" else 0.1)


def _answer_in_features(evidence: Evidence) -> Finding | None:
    names, fit = evidence.scene.reproducers, evidence.fit
    if not names or (fit and not set(names) <= set(fit.features)):
        return None
    text = f"{listing(names)} {'gives' if len(names) == 1 else 'together give'} {evidence.roles.actual} exactly"
    step = f"Train without {listing(names)}, unless that is known before the answer is."
    if fit or (len(names) > 1 and evidence.value("r2") > 1 - 1e-6):
        return _leak("features", text + ", so the model can read off the answer.", step, columns=names)
    if evidence.exact:
        return None
    # Which columns the model was given is not known here. Only how close it comes can hint at that.
    spread = np.median(np.abs(evidence.test.actual - np.median(evidence.test.actual)))
    if len(names) > 1 and evidence.value("median_miss") < CLOSE * spread:
        text += ", and the predictions are very close. If the model was given them, it has read off the answer."
        return _leak("features", text, step, "warning", columns=names)
    text += ". The errors are too large for the model to have used that."
    return _leak("features", text, "Never train on these columns.", "info", columns=names)


def _sides(kept: BottomK) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = kept.rows()
    if kept.limit is not None:
        rows = rows.filter(rows[KEY].to_numpy() < kept.limit)
    train = rows.filter(~pl.col(IN_TEST))
    return train, rows.filter(IN_TEST).with_columns(pl.col(KEY).is_in(train[KEY].implode()).alias(IN_TRAINING))


def _shared_rows(evidence: Evidence) -> Finding | None:
    if not evidence.tally.plan.twin_columns:
        return None
    train, test = _sides(evidence.tally.twins)
    trained, tested, shared = train[COUNT].to_numpy(), test[COUNT].to_numpy(), test[IN_TRAINING].to_numpy()
    if not shared.any() or not len(trained):
        return None
    share, natural = tested[shared].sum() / tested.sum(), trained[trained > 1].sum() / trained.sum()
    text = f"{percent(share)} of the test rows are also in the training rows"
    step, data = "Drop the copies before splitting, and score again.", {"share": share, "natural_share": natural}
    # In a random split, a test row is as likely to have a twin in training as a training row is.
    common = (share * tested.sum() + natural * trained.sum()) / (tested.sum() + trained.sum())
    noise = np.sqrt(
        common
        * (1 - common)
        * (tested[shared] @ tested[shared] / tested[shared].sum() / tested.sum() + 2 / trained.sum())
    )
    if share - natural >= max(MATERIAL_SHARE, 3.1 * noise):
        return _leak("rows", f"{text}, where only {percent(natural)} repeat within training.", step, **data)
    squared = test[ERROR + evidence.model].to_numpy()
    if tested[~shared].sum() < 10 or not squared.any() or not _are_copies(evidence):
        return None
    means = [squared[side].sum() / tested[side].sum() for side in (shared, ~shared)]
    noise = np.sqrt(
        sum(
            np.var(squared / tested) * (tested[side] @ tested[side]) / tested[side].sum() ** 2
            for side in (shared, ~shared)
        )
    )
    ratio = (means[1] * tested.sum() / squared.sum()) ** 0.5
    if ratio < FLATTERY or means[1] - means[0] < 3.1 * noise:
        return None
    others = evidence.unit(ratio * evidence.value("rmse"))
    text += f", and they flatter the score: RMSE on the others is {percent(ratio - 1)} higher, about {others}."
    return _leak("rows", text, step, "serious" if ratio >= GROSS_FLATTERY else "warning", **data, flattery=ratio)


def _are_copies(evidence: Evidence) -> bool:
    """Tell copies from coincidences. In discrete data, equal features come with various answers, and the rows that
    repeat are those with the usual answer, which any model predicts better."""
    assert evidence.train is not None
    rows, columns = evidence.train.rows, evidence.tally.plan.twin_columns
    alike, same = (
        rows.height - len(np.unique(fingerprint(rows, c))) for c in (columns, [*columns, evidence.roles.actual])
    )
    return same >= 0.9 * alike and alike < 0.8 * rows.height


def _shared_groups(evidence: Evidence) -> Finding | None:
    if not evidence.roles.group or evidence.roles.time:
        return None
    shared = _sides(evidence.tally.groups)[1][IN_TRAINING].to_numpy()
    if not shared.any():
        return None
    text = (
        f"{percent(shared.mean())} of the test rows' groups ({listing(evidence.roles.group)}) are also in the "
        "training rows, so the score says little about new ones."
    )
    step = "Hold out whole groups. If the model will only ever see these groups, add --time or leave out --group."
    return _leak("groups", text, step, "serious" if shared.mean() >= 0.05 else "warning", share=shared.mean())


def _future_in_training(evidence: Evidence) -> Finding | None:
    plan, test, train = evidence.tally.plan, evidence.test, evidence.train
    if plan.history is None or plan.roles.cutoff or train is None or test.ticks is None or train.ticks is None:
        return None
    share = plan.history.before_training or 0.0
    if evidence.training.cross_validated:
        last = test.rows[LAST_FOLD].to_numpy()
        share = float(np.mean(test.ticks[last] < test.ticks[~last].max())) if last.any() and not last.all() else 0.0
    if share < MATERIAL_SHARE:
        return None
    text = f"The training rows run past {percent(share)} of the test periods, so the model has seen the future."
    step = "Train on the past and test on what follows. If order does not matter here, give --time none."
    # A shuffle that the user chose, or dates that the user never called time, may do no harm.
    shuffled = train.ticks.min() <= np.median(test.ticks)
    mild = evidence.training.split not in (None, "column") or (plan.time_inferred and shuffled)
    return _leak("time", text, step, "warning" if mild else "serious", share=share)
