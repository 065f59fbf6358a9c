"""The `anygood` command."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from anygood.errors import InputError

DONE, GATE_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
MANY: dict[str, Any] = {"action": "append"}
WHOLE: dict[str, Any] = {"type": int}
Flags = dict[str, tuple[str, str] | tuple[str, str, dict[str, Any]]]

CHECK: Flags = {
    "--actual": ("COLUMN", "the true values; recognised by name if left out"),
    "--predicted": ("COLUMN", "the predictions; repeat to compare models", MANY),
    "--model-column": ("COLUMN", "names the model, where there is one row for each model and case"),
    "--lower": ("COLUMN", "the lower end of the model's own interval"),
    "--upper": ("COLUMN", "its upper end"),
    "--level": ("SHARE", "the share of rows that the interval claims to hold", {"type": float}),
    "--train": ("FILE", "training rows, with or without predictions"),
}
FIT: Flags = {
    "--target": ("COLUMN", "what to predict", {"required": True}),
    "--features": ("A,B", "the columns to predict from; repeat to compare sets (default: all)", MANY),
    "--model": ("NAME", "linear (default), poly:N, ridge, boosting or auto; repeat to compare", MANY),
    "--test-size": ("SHARE", "the share of rows held out (default 0.3); 0 holds out none", {"type": float}),
    "--seed": ("N", "for the split and the models (default 42)", WHOLE),
    "--split": ("KIND", "random, time or group (default: by the columns given)"),
    "--gap": ("N", "periods to leave out between training and test", WHOLE),
    "--cv": ("K", "cross-validate in K folds instead of one split", WHOLE),
}
SHARED: dict[str, Flags] = {
    "rows": {
        "--split-column": ("COLUMN", "marks each row train or test"),
        "--time": ("COLUMN", "orders the rows: a column, several as in day,hr, or none"),
        "--horizon": ("N", "how many periods ahead the predictions were made", WHOLE),
        "--season": ("N", "periods in a season (default: from the dates)", WHOLE),
        "--group": ("COLUMN", "rows that belong together; with time, the series"),
        "--weight": ("COLUMN", "case weights"),
        "--id": ("COLUMN", "names a row in the report"),
    },
    "detail": {
        "--by": ("COLUMN", "the error in each category or band; repeats", MANY),
        "--bands": ("N", "bands for a number column (default 3)", WHOLE),
        "--worst": ("N", "how many of the worst rows to list (default 8)", WHOLE),
        "--tolerance": ("SIZE", "the share of rows within 1, or within 10%%; repeats", MANY),
        "--unit": ("TEXT", "the target's unit, such as rides or $"),
        "--mute": ("CODE", "leave a finding out of the report and the verdict; repeats", MANY),
    },
    "decisions": {
        "--cost-over": ("RATE", "the cost of one unit too high: a number or a column"),
        "--cost-under": ("RATE", "the cost of one unit too low"),
        "--cost-shape": ("SHAPE", "linear (default), quadratic or percent"),
        "--currency": ("TEXT", "the cost's unit"),
        "--domain": ("FIELD", "context for R²: finance, marketing or manufacturing"),
        "--at": ("VALUE", "the likely range around this prediction; repeats", MANY),
        "--require": ("GATE", 'such as "rmse<3" or "verdict>=caution"; exit 1 if it fails; repeats', MANY),
    },
    "reading": {
        "--encoding": ("NAME", "the text's encoding, such as cp1252"),
        "--sheet": ("NAME", "the sheet of a workbook, by name or counting from 1"),
        "--decimal": ("MARK", "point or comma, where the file leaves it open"),
        "--date-order": ("ORDER", "dmy or mdy, where the file leaves it open"),
    },
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("anygood", version("anygood"))
        parser.exit()


def build_parser() -> Parser:
    parser = Parser(prog="anygood", description="Is this regression model any good?", allow_abbrev=False)
    parser.add_argument("--version", action=Version, nargs=0, help="show the version", default=argparse.SUPPRESS)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose, own in (
        ("check", "judge a file of predictions", CHECK),
        ("fit", "split a table, train a model and judge it", FIT),
        ("demo", "judge a model on simulated data", None),
    ):
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose.capitalize() + ".",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        if own:
            command.usage = f"anygood {name} FILE [options]"
            command.add_argument(
                "data", metavar="FILE", help="a file, a folder or quoted glob of parts, or - for stdin"
            )
            for title, flags in {name: own, **SHARED}.items():
                group = command.add_argument_group(title)
                for flag, (value, text, *more) in flags.items():
                    group.add_argument(flag, metavar=value, help=text, **(more[0] if more else {}))
        group = command.add_argument_group("output")
        group.add_argument(
            "-o", "--output", metavar="FILE", help=".html, .md, .json, or rows as .csv, .parquet", **MANY
        )
        group.add_argument("--json", action="store_true", help="print JSON instead of the summary")
        group.add_argument("--figures", metavar="DIR", help="write the figures as SVG and PNG")
    return parser


def run(arguments: Sequence[str] | None) -> int:
    parser = build_parser()
    given = vars(parser.parse_args(arguments))
    if (command := given.pop("command")) is None:
        parser.print_help()
        return BAD_INPUT
    import anygood
    from anygood.report import check_outputs

    outputs, figures, as_json = given.pop("output", []), given.pop("figures", None), given.pop("json", False)
    check_outputs(outputs, figures, [given[name] for name in ("data", "train") if name in given])
    if "features" in given:
        given["features"] = [[names] for names in given["features"]]
    report = getattr(anygood, command)(**given)
    for output in outputs:
        report.save(output)
    if figures:
        report.save_figures(figures)
    status = DONE if report.passed else GATE_FAILED
    try:
        print(report.to_json()) if as_json else report.show()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def start() -> int:
    """Run the command as a process of its own."""
    # A short run makes many objects and little garbage, so looking for it is wasted time.
    gc.set_threshold(200_000)
    if "fit" not in sys.argv[1:2]:
        # Judging multiplies only small matrices, and idle BLAS threads spin on the cores that Polars needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = main()
    gc.freeze()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return run(arguments)
    except InputError as error:
        print("anygood:", "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(error)), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("anygood: stopped.", file=sys.stderr)
        return INTERRUPTED
