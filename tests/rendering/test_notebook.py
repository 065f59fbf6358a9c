from pathlib import Path

import matplotlib
import nbformat
from matplotlib import pyplot

NOTEBOOK = Path(__file__).parents[2] / "examples" / "from_a_line_to_a_decision.ipynb"


def test_the_notebook_runs_and_its_story_holds(tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    pyplot.close("all")
    line, compared, priced = names["line"], names["compared"], names["priced"]
    assert line.verdict.level == "caution"
    assert "underfit" in [finding.code for finding in line.findings]
    assert compared.best == compared.result.decision.winner == "poly:2"
    assert compared.verdict.level == "good"
    assert priced.result.models[priced.best].fix.text.startswith("Raising")
    assert priced.passed
    assert names["order"] > names["expected"]
    assert (tmp_path / "decision.html").is_file()
