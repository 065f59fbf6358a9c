from datetime import date, timedelta

import numpy as np
import pytest

import anygood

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
def html():
    """Give a report's page, drawn once."""
    pages = {}

    def html(report):
        if report not in pages:
            pages[report] = report.to_html()
        return pages[report]

    return html
