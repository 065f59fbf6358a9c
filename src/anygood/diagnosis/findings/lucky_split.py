"""The test rows are easier than the training rows, or this split is unusual."""

from anygood.diagnosis import causes, needs
from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.gap import MATERIAL_GAP
from anygood.diagnosis.rule import Bearing, Rule, Sign
from anygood.formatting import percent
from anygood.result import RepeatedSplits

# Standard errors that chance exceeds about twice in a thousand times.
SURE = 2.9
# A split is unusual among this share of the most extreme, on its side.
RARE = 0.01
# It has no share of the error, and ranks like a modest pattern.
SHARE = 0.1
STEP = "Test it on other rows too, as with --cv 5."


def find(evidence: Evidence) -> Sign | None:
    gap, repeats = evidence.gap, evidence.fit.repeated_splits if evidence.fit else None
    errors = f"RMSE is {evidence.unit(gap.train)} on the training rows and {evidence.unit(gap.test)} on the test rows"
    data = {"train_rmse": gap.train, "test_rmse": gap.test}
    if gap.ratio <= 1 / MATERIAL_GAP and gap.z > SURE:
        cause = "an easier period" if evidence.roles.time else "luck"
        text = f"{errors}. Unseen rows should not be easier: it is {cause}, or a leak."
        return Sign(text=text, next_step=f"Check that the test rows were truly unseen. {STEP}", data=data, share=SHARE)
    if repeats and (how := _how_unusual(repeats)):
        return Sign(text=f"{errors}. {how}", next_step=STEP, data=data | {"repeated_splits": repeats}, share=SHARE)
    if evidence.roles.time or not causes.harder_test_rows(evidence):
        return None
    text = f"{errors}. A plain model has the same gap, so the test rows are harder, or differ from the training rows."
    return Sign(text=text, next_step=STEP, data=data, share=SHARE, causes=causes.of_harder_test_rows(evidence))


def _how_unusual(repeats: RepeatedSplits) -> str | None:
    apart = max(repeats.ratio / repeats.median, repeats.median / repeats.ratio)
    rarity = min(repeats.share_as_large, 1 - repeats.share_as_large)
    # This split is one more among the others.
    if apart < MATERIAL_GAP or rarity + 1 / repeats.splits > RARE:
        return None
    side = "harsher" if repeats.share_as_large < 0.5 else "kinder"
    return f"This split is {side} than {percent(1 - rarity)} of {repeats.splits:,} others."


RULE = Rule(
    "lucky_split",
    find,
    kind="trust",
    title="Lucky or unlucky test rows",
    headline="this choice of test rows may mislead",
    figure="train_and_test",
    needs=(needs.gap,),
    bearing=Bearing.IN_DOUBT,
)
