"""The model gives no prediction for some rows, which may be the hard ones."""

from anygood.diagnosis.evidence import Evidence
from anygood.diagnosis.rule import Rule, Sign
from anygood.formatting import percent

# Skipping the worst 2% of normal errors lowers the RMSE by 7%, and skipping fewer is mostly a gap in the data.
MATERIAL_SHARE = 0.02
# A lone row without a prediction, such as the first of a series, is no habit.
FEWEST_ROWS = 2


def find(evidence: Evidence) -> Sign | None:
    share = evidence.unpredicted_share
    if share < MATERIAL_SHARE or evidence.unpredicted_rows < FEWEST_ROWS:
        return None
    return Sign(
        text=f"It has no usable prediction for {percent(share)} of the rows. If they are the hard ones, "
        "the scores flatter it.",
        next_step="Predict every row, or fill the gaps with what you would use there.",
        data={"share": share, "n": evidence.unpredicted_rows},
        share=share,
        rank=1.0,
        headline=f"it has no usable prediction for {percent(share)} of the rows",
    )


RULE = Rule("unpredicted", find, kind="trust", title="Rows without a prediction", headline="it skips some rows")
