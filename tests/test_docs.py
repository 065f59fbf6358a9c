"""The manual's examples run, and its tables name everything that the product has."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from anygood import cli
from anygood.api import check, fit, score
from anygood.diagnosis.findings import RULES
from anygood.metrics.catalogue import METRICS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
EXAMPLE = re.compile(r"```(python|console)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```python" in text])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The guide's first block writes the file that commands read.
    exec(EXAMPLE.search(PAGES["guide.md"])[2], {})
    names = {}
    for language, code in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(code, names)
        for command in re.findall(r"^anygood (.*)", code, re.MULTILINE) if language == "console" else ():
            assert cli.main(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("module", [check, fit, score])
def test_docstring_examples_run(module):
    result = doctest.testmod(module)
    assert result.attempted
    assert not result.failed


def test_every_metric_and_finding_has_its_entry():
    for page, names in (("metrics.md", METRICS), ("findings.md", RULES), ("thresholds.md", RULES)):
        assert [name for name in names if f"`{name}`" not in PAGES[page]] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", PAGES[page]):
        path = ROOT / ("" if page == "README.md" else "docs") / target
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
