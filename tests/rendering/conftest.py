import shutil
from datetime import date, timedelta

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import anygood

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LABELS = [
    "<script>alert(1)</script>",
    "[bold]red[/bold]",
    "$x^2$",
    "a|b",
    "=1+1",
    "*a* _b_ `c` ~~d~~ &amp;",
    "東京都千代田区",
    "Москва",
    "القاهرة",
]


@pytest.fixture(scope="session")
def labels():
    return LABELS


@pytest.fixture(scope="session")
def demo():
    return anygood.demo()


@pytest.fixture(scope="session")
def hostile():
    """Awkward text in every place that takes the user's: labels, names, units and a finding."""
    rng = np.random.default_rng(0)
    label = rng.choice([*LABELS, "bell\x07\x1b[31m\nline\u202e", "long" * 60], 660)
    predicted = rng.uniform(50, 150, 660)
    actual = predicted + rng.normal(0, 5, 660) * np.where(label == LABELS[0], 5, 1)
    table = {'<i>"売上" $a$': actual, "</style>": predicted, '=kind"><b>': label}
    return anygood.check(table, actual='<i>"売上" $a$', predicted="</style>", by='=kind"><b>', unit="<u>")


@pytest.fixture(scope="session")
def forecast():
    """Six models over time, with a cost and gates. The error steps up on 1 September."""
    rng = np.random.default_rng(1)
    days = [date(2024, 1, 1) + timedelta(day) for day in range(366)]
    signal = 200 + 40 * np.sin(np.arange(366) / 9)
    actual = signal + rng.normal(0, 6, 366) + 25 * (np.array(days) >= date(2024, 9, 1))
    models = {f"model {noise}": signal + rng.normal(0, noise, 366) for noise in (1, 1.1, 15, 20, 30, 40)}
    return anygood.check(
        {"date": days, "orders": actual, **models},
        actual="orders",
        predicted=list(models),
        cost_over=1,
        cost_under=4,
        currency="€",
        tolerance=[5, "10%"],
        at=[200, 5000],
        require=["rmse<1000", "mae<1"],
    )


@pytest.fixture(scope="session")
def line():
    """One feature, with errors that fan out."""
    rng = np.random.default_rng(2)
    spend = rng.uniform(10, 300, 400)
    return anygood.fit({"spend": spend, "sales": 50 + spend / 2 + rng.normal(0, spend / 10)}, target="sales")


@pytest.fixture(scope="session")
def large():
    """More rows than the sample holds, with one huge miss and many segments."""
    rng = np.random.default_rng(3)
    predicted = rng.gamma(4, 50, 150_000)
    actual = predicted + rng.normal(0, 10, 150_000)
    actual[77_777] += 5000
    cuts = {f"cut {index}": rng.integers(0, 3000, 150_000).astype(str) for index in range(2)}
    return anygood.check({"y": actual, "p": predicted, **cuts}, actual="y", predicted="p", by=list(cuts), worst=2000)


@pytest.fixture(scope="session")
def stores():
    """Three models of twelve stores' weeks. The first store is small and forecast too high, and the last is largest."""
    rng = np.random.default_rng(4)
    names = [*LABELS, "North", "South", "Mall"]
    level, weeks = np.repeat(np.linspace(100, 300, 12), 60), np.tile(np.arange(60), 12)
    signal = level * (1 + 0.3 * np.sin(weeks / 3))
    table = {
        "store_id": np.repeat(names, 60),
        "week": [date(2024, 1, 1) + timedelta(weeks=int(week)) for week in weeks],
        "sales": signal + rng.normal(0, 8, 720),
        "split": np.where(weeks < 40, "train", "test"),
        "new": signal * np.where(level == 100, 1.2, 1),
        "<b>old</b>": signal + rng.normal(0, 15, 720),
        "flat": level * 1.6,
    }
    models = ["new", "<b>old</b>", "flat"]
    return anygood.check(table, actual="sales", predicted=models, time="week", group="store_id", unit="$")


@pytest.fixture(scope="module")
def browser(need):
    need(chromium := shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def tab(browser):
    with browser.new_page() as page:
        yield page


@pytest.fixture
def visit(browser, html, tmp_path):
    """Open a report's page from its file, with any options of Playwright's."""
    opened = []

    def visit(report, width=1280, height=720, **options):
        (path := tmp_path / "report.html").write_text(html(report), "utf-8")
        opened.append(page := browser.new_page(viewport={"width": width, "height": height}, **options))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in opened:
        page.close()


@pytest.fixture(scope="session")
def html():
    """Give a report's page, drawn once."""
    pages = {}

    def html(report):
        if report not in pages:
            pages[report] = report.to_html()
        return pages[report]

    return html
