"""The causes that several findings can be symptoms of."""

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.gap import MATERIAL_GAP
from anygood.diagnosis.rule import Cause
from anygood.diagnosis.skill import has_faint_signal

# A model that has learned noise leaves patterns of its own, which are symptoms while they are small beside it.
LEARNED_NOISE = Cause("overfit", least="warning", most_share=0.5)
# Standard errors by which a gap must differ from none, before the test rows are blamed for it.
SURE_GAP = 3
# A plain model's own gap is measured with noise, so it may fall short of a material one by this factor.
HARDSHIP_ALLOWANCE = 1.1
# A bias or pattern can account for a gap once it holds this share of the squared error.
EXPLAINS_A_GAP = 0.1


def lack_of_signal(evidence: Evidence, keep: bool) -> list[Cause]:
    return [Cause("no_skill", least="serious", keep=keep)] if has_faint_signal(evidence) else []


def harder_test_rows(evidence: Evidence) -> bool:
    """Whether a real gap comes from the test rows, since a plain model has it too."""
    gap = evidence.gap
    if gap.ratio < MATERIAL_GAP or gap.z <= SURE_GAP or not (simpler := evidence.simpler):
        return False
    return gap.ratio / simpler.hardship < MATERIAL_GAP <= HARDSHIP_ALLOWANCE * simpler.hardship


def of_harder_test_rows(evidence: Evidence) -> list[Cause]:
    """List what makes the test rows harder, if that can be named."""
    biased = evidence.value("bias") ** 2 > EXPLAINS_A_GAP * evidence.value("mse") and evidence.scores["bias"].excludes(
        0
    )
    causes = [Cause("bias")] if biased else []
    effects = [] if evidence.why_no_search else evidence.search.effects
    return causes + [Cause(effect) for effect in effects if effect.share > EXPLAINS_A_GAP]
