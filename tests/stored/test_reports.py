"""Reports that the first release saved."""

import json
from pathlib import Path

import pytest

import anygood
from anygood import InputError

FOLDER = Path(__file__).parent / "release_0_1"
REPORTS = [FOLDER / f"{name}.json" for name in ("check", "fit", "fit_cv", "two_rows")]
pytestmark = pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)


def only_keys_of(old, new):
    if isinstance(old, dict):
        return {key: only_keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [only_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_every_field_is_kept(path):
    saved = json.loads(path.read_bytes())
    assert only_keys_of(saved, anygood.load(path).to_dict()) == saved


def test_the_page_has_the_words_and_says_that_it_has_no_figures(path):
    report = anygood.load(path)
    page = report.to_html()
    assert "This page has no figures" in page
    assert "<figure" not in page
    assert "Made by anygood from" in page
    assert ">MAE</td>" in page
    assert report.result.models[report.best].verdict.text in " ".join(str(report).split())
    assert ("Do not release it" in page) == (not report.passed)
    assert report.metrics.height > 0


def test_asking_for_a_figure_says_why_there_is_none(path, tmp_path):
    report = anygood.load(path)
    for name in vars(report.plot):
        with pytest.raises(InputError, match="saved without the data of its figures"):
            getattr(report.plot, name)()
    with pytest.raises(InputError, match="saved without the data of its figures"):
        report.save_figures(tmp_path / "figures")
    assert not list(tmp_path.iterdir())
