"""Runs random options on awkward tables. Each must give a report that agrees with NumPy, or an InputError.

python -m benchmarks.sweep [--cases 300] [--start 0] [--trace]
"""

import argparse
import json
import re
import sys
import traceback
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import anygood
from anygood.rendering.brief import first_screen
from anygood.rendering.elements import Document
from anygood.rendering.terminal import Terminal
from benchmarks.sweep_cases import draw
from benchmarks.sweep_oracle import check_numbers

# Drawing is slow, so only one seed in so many gets a page and a workbook, or files of its figures.
PAGE_EVERY = 8
FIGURES_EVERY = 100
TABLES = (
    "metrics",
    "baselines",
    "worst",
    "segments",
    "series",
    "totals",
    "quantiles",
    "tenths",
    "drivers",
    "within",
    "ranges",
    "comparison",
)
# Words that show a value was written without being looked at. The second is fine where it is the user's own cell.
UNWRITTEN = re.compile(r"\b(nan|None(?! of)|__anygood_\w*)\b")
INFINITE = re.compile(r"\binf\b")
# What the first screen must do without.
JARGON = re.compile(
    r"RMSE|MAE|MA[SP]E|WAPE|R²|(?i:training mean|the mean|fans? out|cutoff|squared|deviance|pinball|quantile|interval"
    r"|overfit|underfit|biased|residual|challenger|recalibrat|variance|correlat)| \(-?\W?[\d.,]+%?( to .*?)?\)"
)


def run_case(seed, folder):
    """Tell whether the case was judged, and not refused. Any other outcome raises."""
    case = draw(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            report = getattr(anygood, case.command)(case.table, **case.options)
        except anygood.InputError:
            return False
        check_numbers(case, report)
        assert report.verdict.level != "good" or all(each.severity == "info" for each in report.findings)
        check_text(report, folder, any(cells.is_infinite().any() for cells in case.table if cells.dtype.is_float()))
        check_tables(report, case.table.height, folder)
        if seed % PAGE_EVERY == PAGE_EVERY - 1:
            assert report.to_html().rstrip().endswith("</html>")
            assert report.save(folder / "report.xlsx").stat().st_size
        if seed % FIGURES_EVERY == FIGURES_EVERY - 1:
            assert all(path.stat().st_size for path in report.save_figures(folder / "figures"))
    return True


def check_text(report, folder, infinite_cells):
    text, markdown = str(report), report.to_markdown()
    found = UNWRITTEN.search(text + markdown) or (not infinite_cells and INFINITE.search(text + markdown))
    assert not found, f"it says {found.string[: found.end()][-80:]!r}"
    for result in (each.result for each in report.targets.values()):
        first = Terminal().write(Document(brief=replace(first_screen(result), command=None, gates=[])))
        assert not (found := JARGON.search(" ".join(first.split()))), f"the first screen says {found[0]!r}: {first}"
    saved = report.save(folder / "report.json")
    json.loads(saved.read_text(encoding="utf-8"), parse_constant=_not_json)
    loaded = anygood.load(saved)
    assert (str(loaded), loaded.to_markdown()) == (text, markdown), "the loaded report reads differently"
    assert loaded.to_dict() == report.to_dict(), "the loaded report holds other values"


def _not_json(constant):
    raise AssertionError(f"strict JSON has no {constant}")


def check_tables(report, rows, folder):
    assert all(isinstance(getattr(report, name), pl.DataFrame) for name in TABLES)
    assert pl.read_parquet(report.save(folder / "rows.parquet")).height == rows, "the Parquet export loses rows"
    assert pl.read_csv(report.save(folder / "rows.csv"), infer_schema=False).height == rows, "the CSV export loses rows"


def _summary(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
    place = "/".join(Path(frames[-1].filename).parts[-2:])
    return f"{place}:{frames[-1].lineno} {type(error).__name__}: {' '.join(str(error).split())[:160]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--trace", action="store_true", help="print each failing case and its traceback")
    given = parser.parse_args()
    judged = failed = 0
    for seed in range(given.start, given.start + given.cases):
        with TemporaryDirectory() as folder:
            try:
                judged += run_case(seed, Path(folder))
            # A panic in Polars is not an Exception.
            except (Exception, pl.exceptions.PanicException) as error:
                failed += 1
                print(f"seed {seed}: {_summary(error)}", flush=True)
                if given.trace:
                    print(draw(seed), traceback.format_exc(), sep="\n")
    print(f"{judged} judged, {given.cases - judged - failed} refused, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
