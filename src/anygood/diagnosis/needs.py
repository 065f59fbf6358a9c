"""What a check may need. Each function gives the reason that the evidence lacks it, or None."""

from anygood.diagnosis.evidence import Evidence


def errors(evidence: Evidence) -> str | None:
    return evidence.why_no_errors


def search(evidence: Evidence) -> str | None:
    return evidence.why_no_search


def varied_predictions(evidence: Evidence) -> str | None:
    return evidence.why_no_search or (None if evidence.search.prediction else "Every prediction is the same.")


def time(evidence: Evidence) -> str | None:
    return None if evidence.roles.time else "It needs a time column: give --time."


def gap(evidence: Evidence) -> str | None:
    return evidence.why_no_gap


def central(evidence: Evidence) -> str | None:
    return None if evidence.level in (None, 0.5) else "An outer quantile is meant to miss on one side."


def mean(evidence: Evidence) -> str | None:
    return None if evidence.level is None else "A quantile, the median too, is not meant to be right on average."
