"""Every option, declared once. The flags and the help of `check` and `fit` are made from this table."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

SWITCH = "switch"


@dataclass(frozen=True)
class Option:
    # The keyword. The flag is the same with dashes.
    name: str
    # What the flag's value is called. None for an option that only Python can give, and SWITCH if it takes none.
    value: str | None
    help: str
    # What more the keyword takes than the flag does.
    in_python: str = ""
    convert: Callable[[str], Any] = str
    repeats: bool = False

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def number_or_name(text: str) -> int | float | str:
    for convert in (int, float):
        with suppress(ValueError):
            return convert(text)
    return text


VALUES = "Or the values themselves."

CHECK = (
    Option(
        "actual",
        "COLUMN",
        "the true values, of one target or several; recognised by name if left out",
        VALUES,
        repeats=True,
    ),
    Option(
        "predicted", "COLUMN", "the predictions; several are compared", "Or values, or a dict of them.", repeats=True
    ),
    Option("model", None, "a fitted model or a function to predict with, or a list or dict of them; never refitted"),
    Option(
        "train", "FILE", "training rows, with or without predictions", "Any table, (X, y), or just the actual values."
    ),
    Option("join", "FILE", "a second table, which holds the actual values", "Any table."),
    Option("on", "KEYS", "the columns that pair its rows, as in store,week or day=date; or row", repeats=True),
    Option("join_sheet", "NAME", "the sheet of that table"),
    Option("reference", "FILE", "an earlier report's JSON, or an earlier table, to compare with", "Or a report."),
    Option("cutoff", "COLUMN", "when each forecast was made; recognised under that name", VALUES),
    Option("model_column", "COLUMN", "names the model, where there is one row for each model and case"),
    Option("lower", "COLUMN", "the lower end of the model's own interval", VALUES, repeats=True),
    Option("upper", "COLUMN", "the upper end of that interval", VALUES, repeats=True),
    Option("quantile", "LEVEL", "the predictions are this quantile, such as 0.9; or a column of levels", VALUES),
    Option("undo", "SCALE", "score log, log1p or log10 predictions in the original units; or a factor, such as 1000"),
    Option("level", "SHARE", "the share of rows that the interval claims to hold", convert=float),
)
FIT = (
    Option("target", "COLUMN", "what to predict: one target or several", VALUES, repeats=True),
    Option(
        "features",
        "A,B",
        "columns, and terms such as a*b, a^2 or log(a); ... is all columns (the default); several sets are compared",
        repeats=True,
    ),
    Option(
        "model",
        "NAME",
        "linear (default), poly:N, ridge, poisson, boosting or auto; several are compared",
        "Or a scikit-learn estimator, or a dict of names to models.",
        repeats=True,
    ),
    Option("log", SWITCH, "fit the logarithm of the target, and score in its own units"),
    Option("test_size", "SHARE", "the share of rows held out (default 0.3); 0 holds out none", convert=float),
    Option("seed", "N", "for the split and the models (default 42)", convert=int),
    Option("split", "KIND", "random, time or group (default: by the columns given)"),
    Option("gap", "N", "periods to leave out between training and test", convert=int),
    Option(
        "cv",
        "K",
        "cross-validate in K folds, or in those that a column gives",
        "Or each row's fold, or a scikit-learn splitter.",
        convert=number_or_name,
    ),
)
SHARED = {
    "rows": (
        Option("split_column", "COLUMN", "marks each row train or test", VALUES),
        Option("time", "COLUMN", "orders the rows: a column, several as in day,hr, or none", VALUES, repeats=True),
        Option(
            "horizon",
            "N",
            "how many periods ahead the predictions were made; in check it may be a column",
            VALUES,
            convert=number_or_name,
        ),
        Option("season", "N", "periods in a season (default: from the dates)", convert=int),
        Option("group", "COLUMN", "rows that belong together; with time, the series; or none", VALUES, repeats=True),
        Option("weight", "COLUMN", "case weights", VALUES),
        Option("id", "COLUMN", "names a row in the report", VALUES),
    ),
    "detail": (
        Option("by", "COLUMN", "the error in each category or band", VALUES, repeats=True),
        Option("total", "KEYS", "also score the sums at a level, as in store,month", repeats=True),
        Option("bands", "N", "bands for a number column (default 3)", convert=int),
        Option("worst", "N", "how many of the worst rows to list (default 8)", convert=int),
        Option("show", "COLUMN", "more columns to show beside the worst rows", repeats=True),
        Option("tolerance", "SIZE", "the share of rows within 1, or within 10%", repeats=True),
        Option("unit", "TEXT", "the target's unit, such as rides or $"),
        Option("row", "TEXT", "what one row is, such as house (default: from the id, time and group)"),
        Option("mute", "CODE", "leave a finding out of the report and the verdict", repeats=True),
    ),
    "decisions": (
        Option("metric", "NAME", "the metric that decides, such as mae, wape, mase, poisson or tweedie:1.5"),
        Option(
            "baseline",
            "COLUMN",
            "the predictions in use today, or the forecast before overrides",
            "Or values, or a fitted model.",
            repeats=True,
        ),
        Option("cost_over", "RATE", "the cost of one unit too high: a number or a column", VALUES),
        Option("cost_under", "RATE", "the cost of one unit too low: a number or a column", VALUES),
        Option("cost_shape", "SHAPE", "linear (default), quadratic or percent"),
        Option("currency", "TEXT", "the cost's unit"),
        Option("domain", "FIELD", "context for R²: finance, marketing or manufacturing"),
        Option("at", "VALUE", "the likely range around this prediction", repeats=True),
        Option("require", "GATE", 'a gate to pass, such as "rmse<3" or "verdict>=caution"', repeats=True),
    ),
    "reading": (
        Option("query", "SQL", "the rows to take, where FILE is a database's file or URL"),
        Option("sheet", "NAME", "the sheet of a workbook, by name or counting from 1"),
        Option("encoding", "NAME", "a text file's encoding, such as cp1252"),
        Option("decimal", "MARK", "point or comma, where the file leaves it open"),
        Option("date_order", "ORDER", "dmy or mdy, where the file leaves it open"),
    ),
}
# By command, then by the title of each group.
GROUPS = {"check": {"check": CHECK, **SHARED}, "fit": {"fit": FIT, **SHARED}}


def options_of(command: str) -> list[Option]:
    return [option for group in GROUPS[command].values() for option in group]


def other_command(command: str, name: str) -> str | None:
    """Name the command that has an option which this one lacks."""
    owners = [owner for owner in GROUPS if name in (option.name for option in options_of(owner))]
    return owners[0] if owners and command not in owners else None
