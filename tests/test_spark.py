import shutil
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anygood
from benchmarks.backtests import backtest, products
from tests.reports import model_of, sales, values

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:PySpark does not yet fully support pandas")
OPTIONS = {"actual": "y", "predicted": ["p", "q"], "weight": "w", "by": ["shop", "size"], "tolerance": 2}


@pytest.fixture(scope="module")
def spark(need):
    need(shutil.which("java"), "Java 17")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "2"}
        settings |= {"spark.sql.session.timeZone": "UTC", "spark.ui.showConsoleProgress": "false"}
        session = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def table():
    (y, p), random, rows = sales(0, 3_000), np.random.default_rng(1), np.arange(3_000)
    return pl.DataFrame(
        {
            "y": pl.Series([Decimal(f"{value:.2f}") for value in y], dtype=pl.Decimal(10, 2)),
            "p": pl.Series(p).scatter([5, 2_500], None),
            "q": np.where(rows == 7, np.nan, p * 1.02),
            "w": random.uniform(0.5, 2, 3_000),
            "shop": random.choice(list("abcdefgh"), 3_000),
            # Whole in the first rows only.
            "size": np.where(rows < 2_200, rows % 50, rows / 70),
            "when": [datetime(2025, 1, 1) + timedelta(hours=int(row // 8)) for row in rows],
            "side": np.where(rows < 2_100, "train", np.where(rows < 2_300, "validation", "test")),
        }
    )


def assert_same(remote, local):
    assert remote.result.rows == local.result.rows
    for name in local.result.models:
        found, expected = ({k: v for k, v in values(r, name).items() if v is not None} for r in (remote, local))
        assert found == pytest.approx(expected, rel=1e-9)
        ours, theirs = model_of(remote, name), model_of(local, name)
        assert [(None, miss.error) for miss in theirs.worst] == [(miss.row, miss.error) for miss in ours.worst]
        assert [b.gain.value for b in ours.baselines] == pytest.approx(
            [b.gain.value for b in theirs.baselines], rel=1e-9
        )
    assert remote.segments["label"].to_list() == local.segments["label"].to_list()
    assert remote.segments["spread"].to_list() == pytest.approx(local.segments["spread"].to_list(), rel=1e-9)


@pytest.mark.parametrize("partitions", [1, 12])
def test_scores_do_not_depend_on_the_partitions(spark, table, partitions):
    # Eight shops in twelve partitions leave some empty.
    frame = spark.createDataFrame(table.to_arrow()).repartition(partitions, "shop")
    assert_same(anygood.check(frame, **OPTIONS), anygood.check(table, **OPTIONS))


@pytest.mark.parametrize("remembered", [250_000, 500])
def test_a_backtest_with_its_history_totals_and_baseline(spark, monkeypatch, remembered):
    history = products(sizes=[*[50] * 18, 3_000, 5_000], series=20).drop(columns="mean")
    rows = backtest(history, 7, 14, windows=5, step=7).drop(columns=["Naive", "Average"])
    options = {"baseline": "SeasonalNaive", "total": ["unique_id,month", "week"]}
    local = anygood.check(rows, train=history, **options)
    monkeypatch.setattr("anygood.tally.first_pass.HISTORY_CELLS", remembered)
    monkeypatch.setattr("anygood.judging.tallying.SHARD_ROWS", 1_000)
    frames = [spark.createDataFrame(pl.from_pandas(each).to_arrow()).repartition(3) for each in (rows, history)]
    remote = anygood.check(frames[0], train=frames[1], **options)
    assert remote.result.decision.metric == "mase"
    assert_frame_equal(remote.totals, local.totals)
    assert_frame_equal(*(each.baselines.filter(pl.col("name") != "mean") for each in (remote, local)))
    columns = ["model", "label", "mase", "gain", "value_added"]
    assert_frame_equal(*(each.series.select(columns).sort(columns[:2]) for each in (remote, local)))
    assert model_of(remote).value_added.text == model_of(local).value_added.text


def test_time_series_costs_and_a_split_column(spark, table):
    options = OPTIONS | {"time": "when", "group": "shop", "split_column": "side", "cost_over": 1, "cost_under": 3}
    remote, local = (anygood.check(data, **options) for data in (spark.createDataFrame(table.to_arrow()), table))
    assert_same(remote, local)
    assert model_of(remote).scores["rmse"].high == pytest.approx(model_of(local).scores["rmse"].high, rel=1e-9)
    assert "<svg" in remote.to_html()


def test_a_table_of_training_rows(spark, table):
    test, train = table[2_000:], table[:2_000].drop("q", "w")
    remote = [spark.createDataFrame(part.to_arrow()) for part in (test, train)]
    assert_same(anygood.check(remote[0], train=remote[1], **OPTIONS), anygood.check(test, train=train, **OPTIONS))


def test_a_retried_task_counts_nothing_twice(spark, table, tmp_path):
    marker = tmp_path / "failed"

    def fail_once_at_the_end(batches):
        from pyspark import TaskContext

        yield from batches
        if TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() == 0:
            marker.touch()
            raise RuntimeError("planned")

    frame = spark.createDataFrame(pl.concat([table] * 3).select("y", "p").to_arrow()).repartition(2)
    report = anygood.check(frame.mapInArrow(fail_once_at_the_end, frame.schema), actual="y", predicted="p")
    assert marker.exists()
    assert (report.result.rows.read, report.result.rows.used) == (9_000, 8_994)


def test_bad_input_on_an_executor_is_an_input_error(spark, table):
    frame = spark.createDataFrame(table.with_columns(w=table["w"].clone().scatter(2_900, -1.0)).to_arrow())
    with pytest.raises(anygood.InputError, match="weight 'w' is negative"):
        anygood.check(frame, actual="y", predicted="p", weight="w")
    with pytest.raises(anygood.InputError, match="Cast it"):
        anygood.check(frame.withColumn("p", frame["p"].cast("string")), actual="y", predicted="p")


def persisted(spark):
    return len(spark.sparkContext._jsc.getPersistentRDDs())


def test_a_query_that_may_change_is_run_once_and_released(spark, tmp_path):
    def draw(batches):
        import pyarrow as pa

        with (tmp_path / "runs").open("a") as runs:
            runs.write("x")
        y = np.random.default_rng().uniform(1, 2, sum(batch.num_rows for batch in batches))
        np.save(tmp_path / "y.npy", y)
        yield pa.RecordBatch.from_pydict({"y": y, "p": 2 * y})

    query = spark.range(0, 300, 1, 1).mapInArrow(draw, "y double, p double")
    report = anygood.check(query, actual="y", predicted="p", cost_over=1, cost_under=3)
    assert (tmp_path / "runs").read_text() == "x"
    assert values(report)["mae"] == pytest.approx(np.load(tmp_path / "y.npy").mean())
    assert persisted(spark) == 0
    with pytest.raises(anygood.InputError):
        anygood.check(query, actual="absent", predicted="p")
    assert persisted(spark) == 0


def test_only_a_query_that_may_change_is_persisted(spark, tmp_path):
    from pyspark.sql import functions

    from anygood.api.spark_query import run_once

    spark.range(20).write.parquet(str(tmp_path / "rows"))
    rows = spark.read.parquet(str(tmp_path / "rows"))
    changing = [rows.withColumn("r", functions.rand()), rows.sample(0.5), rows.limit(5)]
    for query in [rows, rows.where("id > 3").selectExpr("id * 2"), *changing]:
        with run_once(query) as held:
            plan = held.frame.select("c0")._jdf.queryExecution().optimizedPlan().toString()
        assert ("InMemoryRelation" in plan) == any(query is each for each in changing)


def test_the_users_cache_is_left_alone(spark):
    from anygood.api.spark_query import run_once

    cached = spark.range(50).selectExpr("id as y", "rand() as p").cache()
    renamed = cached.limit(9).toDF("c0", "c1").cache()
    rows = cached.collect(), renamed.collect()
    for query in (cached, cached.limit(9), renamed, cached.sample(0.5)):
        with run_once(query) as held:
            held.frame.count()
    assert (cached.storageLevel.useMemory, renamed.storageLevel.useMemory, persisted(spark)) == (True, True, 2)
    assert (cached.collect(), renamed.collect()) == rows
    spark.catalog.clearCache()


def test_names_with_dots_and_names_that_repeat(spark, table):
    local = table.select("y", "p", "shop", "w", "size", "side")[1_900:2_400]
    frame = spark.createDataFrame(local.to_arrow()).toDF("Sepal.Length", "p`", "id", "id", "ID", "the.side")
    remote = anygood.check(frame, actual="Sepal.Length", predicted={"p": "p`"}, by="id", split_column="the.side")
    assert_same(remote, anygood.check(local, actual="y", predicted="p", by="shop", split_column="side"))


@pytest.mark.parametrize(("last_hour", "first"), [(23, datetime(2025, 1, 1)), (11, datetime(2024, 12, 31, 23))])
def test_midnights_of_the_session_keep_their_date(spark, last_hour, first):
    moments = [datetime(2024, 12, 31, 23, tzinfo=UTC) + timedelta(days=row % 30) for row in range(2_100)]
    # A time of day, even past the first rows, puts the column on UTC.
    moments[-1] = moments[-1].replace(hour=last_hour)
    y = np.arange(2_100.0)
    rows = pl.DataFrame({"date": moments, "y": y, "p": y + np.where(y == 0, 50, y % 3)})
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        report = anygood.check(spark.createDataFrame(rows.to_arrow()), actual="y", predicted="p")
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert model_of(report).worst[0].columns["date"] == first
