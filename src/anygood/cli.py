"""The `anygood` command."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import anygood
from anygood.api.option_table import GROUPS, Option, other_command
from anygood.errors import InputError

DONE = 0
GATE_FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
# A short run makes many objects and little garbage, so it looks for garbage only after this many.
GARBAGE_THRESHOLD = 200_000
PURPOSES = {
    "check": "judge a file of predictions",
    "fit": "split a table, train a model and judge it",
    "demo": "judge a model on simulated data",
    "render": "draw a saved report again, without its data",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def build_parser() -> Parser:
    parser = Parser(prog="anygood", description="Is this regression model any good?", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"anygood {anygood.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in PURPOSES.items():
        command = commands.add_parser(
            name,
            help=purpose,
            description=purpose.capitalize() + ".",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        if name == "render":
            command.add_argument("path", metavar="FILE.json", help="a report that was saved as JSON")
        elif name in GROUPS:
            command.usage = f"anygood {name} FILE [options]"
            command.add_argument(
                "data", metavar="FILE", help="a file, a folder or quoted glob of parts, or - for stdin"
            )
            for title, options in GROUPS[name].items():
                _add_flags(command, title, options)
        _add_outputs(command)
    return parser


def _add_flags(command: argparse.ArgumentParser, title: str, options: Sequence[Option]) -> None:
    group = command.add_argument_group(title)
    for option in options:
        if option.value:
            text = f"{option.help}; repeats" if option.repeats else option.help
            action = "append" if option.repeats else "store"
            group.add_argument(
                option.flag, metavar=option.value, help=text.replace("%", "%%"), type=option.convert, action=action
            )


def _add_outputs(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("output")
    kinds = ".html, .md, .json, or rows as .csv, .parquet"
    group.add_argument("-o", "--output", metavar="FILE", help=kinds, action="append")
    group.add_argument("--json", action="store_true", help="print JSON instead of the summary")
    group.add_argument("--figures", metavar="DIR", help="write the figures as SVG and PNG")


def _parse(parser: Parser, arguments: Sequence[str] | None) -> dict[str, Any]:
    given, unknown = parser.parse_known_args(arguments)
    for flag in (word.partition("=")[0] for word in unknown if word.startswith("--")):
        if owner := other_command(given.command, flag.removeprefix("--").replace("-", "_")):
            raise InputError(f"{flag} is an option of anygood {owner}. See anygood {owner} --help.")
    if unknown:
        parser.error(f"unrecognised arguments: {' '.join(unknown)}")
    return vars(given)


def run(arguments: Sequence[str] | None) -> int:
    parser = build_parser()
    given = _parse(parser, arguments)
    if (command := given.pop("command")) is None:
        parser.print_help()
        return BAD_INPUT
    from anygood.report import check_outputs

    outputs, figures, as_json = given.pop("output", []), given.pop("figures", None), given.pop("json", False)
    check_outputs(outputs, figures, [given[name] for name in ("data", "train", "path") if name in given])
    if "features" in given:
        given["features"] = [[names] for names in given["features"]]
    report = getattr(anygood, "load" if command == "render" else command)(**given)
    for output in outputs:
        report.save(output)
    if figures:
        report.save_figures(figures)
    try:
        print(report.to_json()) if as_json else report.show()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Drawing a report again tests no gate.
    return DONE if report.passed or command == "render" else GATE_FAILED


def start() -> int:
    """Run the command as a process of its own."""
    gc.set_threshold(GARBAGE_THRESHOLD)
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
