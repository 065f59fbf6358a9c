"""Whether a model beats the simple rules."""

from anygood.diagnosis.evidence import Evidence
from anygood.measures.baselines import toughest
from anygood.result import Baseline, Estimate

# A model is called unskilled only if its interval rules out a gain this large.
USEFUL_GAIN = 0.05
# A gain this small is rounding, however sure.
SURE_GAIN = 1e-6
# Predictions that correlate less than this with the actual values explain under a tenth of them.
FAINT_CORRELATION = 0.3


def has_skill(gain: Estimate) -> bool:
    return gain.low is not None and gain.low > SURE_GAIN


def lacks_skill(gain: Estimate) -> bool:
    return gain.high is not None and gain.high < USEFUL_GAIN and not has_skill(gain)


def deciding_baseline(evidence: Evidence) -> Baseline:
    """Give the toughest fair one. A model with signal need only be shifted to beat the cheapest fixed guess."""
    signal = has_skill(evidence.scores["explained_variance"])
    return toughest([each for each in evidence.baselines if each.fair and not (signal and each.name == "constant")])


def has_faint_signal(evidence: Evidence) -> bool:
    """Such predictions always tilt, and leave every useful column in the error."""
    actual, predicted = (values - values.mean() for values in (evidence.space.sample.actual, evidence.predicted))
    if not actual.any():
        return True
    return bool(abs(actual @ predicted) < FAINT_CORRELATION * ((actual @ actual) * (predicted @ predicted)) ** 0.5)
