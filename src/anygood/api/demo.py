"""A simulated table of a bakery chain's orders, to try anygood with no data of your own."""

import numpy as np
import polars as pl

from anygood.forks import claim_polars
from anygood.judging.about import Origin
from anygood.judging.run import judge_trained
from anygood.options import parse_options
from anygood.report import Report

NOTE = "These data are simulated: a made-up bakery chain, with a linear model fitted to its orders."


def demo() -> Report:
    """Judge a linear model of a simulated bakery chain's orders."""
    claim_polars()
    costs = {"cost_over": 0.8, "cost_under": 1.5, "currency": "$"}
    options = parse_options({"target": "loaves", "unit": "loaves", "row": "order", "by": "region", "worst": 5, **costs})
    return judge_trained(bakery_orders(), options, {}, Origin("simulated bakery orders", preface=NOTE))


def bakery_orders(rows: int = 1_500) -> pl.DataFrame:
    """Make one row for each order. In the West a promotion works far better, which a linear model cannot learn."""
    random = np.random.default_rng(7)
    region = random.choice(["North", "South", "East", "West"], rows)
    visitors = random.gamma(9, 60, rows).round()
    price = random.uniform(2.2, 3.8, rows).round(2)
    promotion = random.random(rows) < 0.3
    expected = 110 + 0.3 * visitors - 24 * price + promotion * np.where(region == "West", 95, 20)
    loaves = (expected * random.normal(1, 0.09, rows)).round()
    columns = {"region": region, "visitors": visitors, "price": price, "promotion": np.where(promotion, "yes", "no")}
    return pl.DataFrame(columns | {"loaves": loaves})
