"""What a column's name suggests. A name nominates a column for a role, and the numbers confirm it."""

import re
from collections.abc import Sequence

from anygood.reading.names import INDEX, words
from anygood.reading.vocabulary import ACTUAL, PREDICTED, says_predicted

# These name predictions only when nothing in PREDICTED does.
PERHAPS_PREDICTED = {"estimate", "estimated", "est", "expected", "fit", "modelled", "modeled", "simulated", "sim"}
CALENDAR = {"year", "month", "week", "day", "hour", "quarter", "date", "time", "ds", "fold", "horizon", "weight"}
SPREAD = {"std", "sd", "se", "var", "variance", "sigma"}
MODEL_ERROR = {"error", "err", "residual", "residuals", "resid", "ape", "mape", "mae", "mse", "rmse"}
_ERROR = MODEL_ERROR | {"diff", "difference"}
# Beside a word for a prediction, these suggest something about it, as in `pred_std` or `forecast_horizon`.
ASIDES = _ERROR | SPREAD | {"date", "time", "id", "horizon", "step", "interval", "lag"}
_ERROR_ALONE = {"errors", "delta", "deviation", "variance", "miss", "loss", "bias", "ae", "se", "res", "accuracy"}
_SIZE = {"abs", "absolute", "sq", "squared", "square", "pct", "percent", "percentage", "rel", "relative", "log", "std"}
_SIZE |= {"signed", "model", "standardized", "studentized", "y", "in", "of"}
_KEYS = {"id", "uuid", "guid", "key", "idx", INDEX, "rowid"}
_PROPHET = re.compile(r"(trend|additive_terms|multiplicative_terms|yearly|weekly|daily|holidays)(_lower|_upper)?")
_BROOM = {".hat", ".sigma", ".cooksd", ".std.resid", ".se.fit"}
_QUANTILE = re.compile(
    r"(?i)(?:^|[^a-z])(?:p|q|ql|quantile|percentile)[-_ ]?(?P<after>\d*\.?\d+)$"
    r"|(?:^|[-_ ])(?P<bare>0\.\d+|[\d.]+(?=%$))%?$"
)
# p1 to p4 are more often models, and q1 to q4 quarters.
_NO_LEVELS = {"1", "2", "3", "4"}


def says_key(name: str) -> bool:
    return not _KEYS.isdisjoint(words(name)[-1:]) or words(name)[:1] == ["id"] or says_index(name)


def says_index(name: str) -> bool:
    return is_saved_index(name) or re.fullmatch(r"(?i)index|row|#", name) is not None


def is_saved_index(name: str) -> bool:
    """Recognise the names that libraries give to row labels, and that nobody gives to a measurement."""
    pattern = r"(?i)unnamed: 0(\.\d)?|\.\.\.1|\.?row_?(names?|num(ber)?)|level_0|__index_level_0__"
    return re.fullmatch(pattern, name) is not None


def says_prediction(name: str) -> bool:
    """A hat needs a letter to sit on: `y_hat` is a prediction, and `.hat` is a row's leverage."""
    return says_predicted(name) and words(name) != ["hat"]


def says_error(name: str, scored: Sequence[str]) -> bool:
    """Say whether a name could mean an error of these columns, as `abs_error` or `Sales difference` could."""
    rest = set(words(name)) - _SIZE - ACTUAL - PREDICTED - {word for column in scored for word in words(column)}
    return bool(rest) and rest <= _ERROR | _ERROR_ALONE


def quantile_in(name: str) -> tuple[str, float] | None:
    """Split a name such as `p5`, `pred_q95` or `0.9` into what comes before its level, and that level."""
    found = _QUANTILE.search(name)
    if not found or (digits := found["after"] or found["bare"]) in _NO_LEVELS or digits.count(".") > 1:
        return None
    number = float(digits) if digits != "." else 0.0
    level = number if number < 1 else number / 100
    return (name[: found.start()].rstrip("-_ ."), level) if 0 < level < 1 else None


def outer_quantile(name: str) -> float | None:
    """Give the level in a name, unless it is the median's."""
    found = quantile_in(name)
    return found[1] if found and found[1] != 0.5 else None


def stem(name: str) -> list[str]:
    """Give the words that say what is measured or by which model: `sales` in `Predicted_Sales`."""
    return [word for word in words(name) if word not in ACTUAL | PREDICTED | PERHAPS_PREDICTED]


def run_together(names: Sequence[str]) -> dict[str, str]:
    """Pair names such as `Qsim` with `Qobs`. Only a partner shows that `Qobs` is two words, and `jobs` one."""
    observed = {found[1].lower(): name for name in names if (found := re.fullmatch(r"(?i)(\w+)(obs|true)", name))}
    simulated = (re.fullmatch(r"(?i)(\w+?)(sim|pred|mod|fit|hat|calc|est)(\d*|_\w+)", name) for name in names)
    return {found[0]: observed[found[1].lower()] for found in simulated if found and found[1].lower() in observed}


def is_nixtla(names: Sequence[str]) -> bool:
    """Nixtla's libraries name each further column after its model."""
    return {"unique_id", "ds", "y"} <= {name.lower() for name in names}


def is_part_of_fit(name: str, names: Sequence[str]) -> bool:
    """Recognise what Prophet and R's broom write beside their predictions."""
    if _PROPHET.fullmatch(name):
        return "yhat" in names and "ds" in names
    return name in _BROOM and ".fitted" in names
