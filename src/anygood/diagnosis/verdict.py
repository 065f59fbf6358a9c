"""The conclusion that a manager can act on."""

from collections.abc import Sequence

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.findings.no_skill import has_skill, lacks_skill
from anygood.diagnosis.findings.small_sample import ENOUGH_ROWS
from anygood.formatting import listing, percent
from anygood.result import Finding, Verdict

MANY_UNPREDICTED = 0.1

FLAWS = {
    "no_skill": "a well-chosen fixed guess costs no more",
    "bias": "it is biased",
    "shape": "it runs high at some levels and low at others",
    "spread": "its errors fan out",
    "outliers": "a few rows weigh heavily on its score",
    "weak_segment": "it has a weak segment",
    "underfit": "it misses a pattern in the data",
    "overfit": "it does far better on its training rows",
    "lucky_split": "this split may mislead",
    "leakage": "the test is not clean",
    "drift": "its error changes over time",
    "autocorrelation": "its errors persist",
    "impossible": "it predicts impossible values",
    "small_sample": "there is too little data to tell how well",
}
SERIOUS = {
    "leakage": "Do not trust these scores: the model has seen the answers.",
    "no_skill": "Do not rely on it: it does not clearly beat {baseline}, and any gain is under 5%.",
    "drift": "Do not rely on it: it has stopped working on recent rows.",
}


def verdict(evidence: Evidence, findings: list[Finding], has_standard: bool, mute: Sequence[str]) -> Verdict:
    """`has_standard` says that a cost, a tolerance or a gate tells what is accurate enough."""
    baseline = evidence.baseline
    warned = [finding.code for finding in findings if finding.severity != "info"]
    fit = _fit(evidence, warned, mute)
    if findings and findings[0].severity == "serious":
        text = SERIOUS[findings[0].code].format(baseline=baseline.text)
        return Verdict(
            "poor", text + (fit if {"overfit", "underfit"} & set(warned) and "leakage" not in warned else "")
        )
    flaws = [FLAWS[code] for code in warned[:2]]
    counts = evidence.tally.counts
    if (lacking := counts.uncovered[evidence.model] / counts.wanted) >= MANY_UNPREDICTED:
        flaws.insert(0, f"it has no usable prediction for {percent(lacking)} of the rows")
    besides = listing([flaw for flaw in flaws if flaw != FLAWS["small_sample"]])
    if not has_skill(baseline.gain):
        text = f"These rows cannot show whether it beats {baseline.text}"
        if lacks_skill(baseline.gain) and "no_skill" in mute:
            text = f"It does not beat {baseline.text}, but that check is muted"
        elif few := next((finding for finding in findings if finding.code == "small_sample"), None):
            text = f"Too few {few.evidence['of']} to tell whether it beats {baseline.text}"
        return Verdict("unclear", f"{text}.{f' Also, {besides}.' if besides else ''}{fit}")
    if evidence.training.split == "none":
        text = "It was judged on its own training rows, so expect larger errors on new ones."
        return Verdict("caution", text + (f" Even there, {besides}." if besides else ""))
    if flaws:
        return Verdict("caution", f"It beats {baseline.text}, but {listing(flaws)}.{fit}")
    text = f"It beats {baseline.text}, and no flaw was found{' in the checks that are not muted' if mute else ''}.{fit}"
    if any(finding.code == "no_skill" for finding in findings):
        text += " But a naive forecast does as well, if its value is known in time."
    elif not has_standard:
        text += " Whether it is accurate enough depends on what a miss costs."
    return Verdict("good", text)


def _fit(evidence: Evidence, warned: list[str], mute: Sequence[str]) -> str:
    if evidence.train_scores is None:
        return ""
    for code in warned:
        if code == "overfit":
            return f" The model {'is' if evidence.simpler else 'may be'} overfit."
        if code in ("underfit", "shape") and "overfit" not in warned:
            return "" if evidence.fits_training_closely else " The model is underfit."
    if evidence.scores.n + evidence.train_scores.n < ENOUGH_ROWS or evidence.scores.n < ENOUGH_ROWS / 3:
        return " The gap between training and test says little at this size."
    doubtful = {"lucky_split", "leakage", "drift", "bias", "weak_segment"} & set(warned)
    if doubtful or {"overfit", "underfit", "shape"} & set(mute) or not has_skill(evidence.baseline.gain):
        return ""
    return " It is a good fit: no sign that it is too simple or too flexible."
