"""The `anygood` command."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import anygood
from anygood import startup
from anygood.api.option_table import GROUPS, SWITCH, Option, other_command
from anygood.console import complain, printing, tidy_exit
from anygood.errors import InputError

DONE = 0
GATE_FAILED = 1
BAD_INPUT = 2
FAULT = 3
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

    def _print_message(self, message: str, file: object = None) -> None:
        """Print the help or the version. argparse itself fails on a sign that the terminal lacks."""
        from anygood.rendering.text import encodable

        with printing():
            print(encodable(message, sys.stdout.encoding), end="")


class OneValue(argparse.Action):
    """Refuses a second value, where argparse would drop the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        if (earlier := getattr(given, self.dest, value)) is not value and earlier != value:
            raise InputError(f"{flag} takes one value, but was given {earlier!r} and {value!r}. Keep one.")
        setattr(given, self.dest, value)


class ManyValues(argparse.Action):
    """Collects each value once. A list that repeats itself would be taken for a column of labels."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        setattr(given, self.dest, list(dict.fromkeys([*getattr(given, self.dest, []), value])))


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
                "data", metavar="FILE", help="a file, a folder or quoted glob of parts, a database, or - for stdin"
            )
            for title, options in GROUPS[name].items():
                _add_flags(command, title, options)
        _add_outputs(command)
    return parser


def _add_flags(command: argparse.ArgumentParser, title: str, options: Sequence[Option]) -> None:
    group = command.add_argument_group(title)
    for option in options:
        if option.value == SWITCH:
            group.add_argument(option.flag, help=option.help, action="store_true")
        elif option.value:
            text = f"{option.help}; repeats" if option.repeats else option.help
            action = ManyValues if option.repeats else OneValue
            group.add_argument(
                option.flag, metavar=option.value, help=text.replace("%", "%%"), type=option.convert, action=action
            )


def _add_outputs(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("output")
    kinds = ".html, .xlsx, .md, .json, or rows as .csv, .parquet"
    group.add_argument("-o", "--output", metavar="FILE", help=kinds, action=ManyValues)
    group.add_argument("--full", action="store_true", help="print everything, and not only the summary")
    group.add_argument("--json", action="store_true", help="print JSON instead of the summary")
    group.add_argument(
        "--series", metavar="FILE", action=OneValue, help="write every series' scores as .csv or .parquet"
    )
    group.add_argument("--figures", metavar="DIR", action=OneValue, help="write the figures as SVG and PNG")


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
    from anygood.rendering.files import check_outputs, check_table
    from anygood.rendering.protected import ProtectedFiles, real_path

    outputs, figures, as_json = given.pop("output", []), given.pop("figures", None), given.pop("json", False)
    full = given.pop("full", False)
    inputs = ProtectedFiles.behind(map(given.get, ("data", "train", "join", "reference", "path")))
    check_outputs(outputs, figures, inputs)
    if series := given.pop("series", None):
        check_table(series, inputs)
        if real_path(series) in map(real_path, outputs):
            raise InputError(f"--series and -o both name {series!r}. Give each its own file.")
    for name in ("actual", "target", "baseline"):
        if len(given.get(name, ())) == 1:
            [given[name]] = given[name]
    if "features" in given:
        given["features"] = [[names] for names in given["features"]]
    report = getattr(anygood, "load" if command == "render" else command)(**given)
    for output in outputs:
        report.save(output)
    if series:
        report.save_series(series)
    if figures:
        report.save_figures(figures)
    with printing():
        print(report.to_json()) if as_json else report.show(full)
    # Drawing a report again tests no gate.
    return DONE if report.passed or command == "render" else GATE_FAILED


def start() -> int:
    """Run the command as a process of its own."""
    startup.own_process = True
    gc.set_threshold(GARBAGE_THRESHOLD)
    if "fit" not in sys.argv[1:2]:
        # Judging multiplies only small matrices, and idle BLAS threads spin on the cores that Polars needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tidy_exit():
        status = main()
    gc.freeze()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return run(arguments)
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("stopped.")
        return INTERRUPTED
    except SystemExit:
        raise
    # A panic in Polars is no Exception.
    except BaseException as error:
        return _failed(error)


def _failed(error: BaseException) -> int:
    if isinstance(error, OSError) and error.errno:
        # The system refused, as it does where no folder has room for a temporary file.
        complain(f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}.")
        return BAD_INPUT
    import traceback

    details = "".join(traceback.format_exception(error))
    complain(
        "This is a fault in anygood, and no verdict on your model. Please report it with the lines above.", details
    )
    return FAULT
