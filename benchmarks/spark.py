"""A whole report on Spark against four RegressionEvaluator calls, on two executors.

python -m benchmarks.spark [--folder build/benchmarks] [--rows 10000000]
"""

import argparse
import os
import sys
from functools import partial

from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.sql import SparkSession

import anygood
from benchmarks.tables import print_table
from benchmarks.timing import saved, seconds


def evaluate(frame):
    names = ("rmse", "mse", "mae", "r2")
    return [
        RegressionEvaluator(predictionCol="predicted", labelCol="actual", metricName=n).evaluate(frame) for n in names
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", default="build/benchmarks")
    parser.add_argument("--rows", type=int, default=10**7)
    given = parser.parse_args()
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    table, rows = spark.read.parquet(str(saved(given.folder, given.rows, ".parquet"))), []
    for name, frame in (("10", table), ("2", table.select("actual", "predicted"))):
        calls = [partial(anygood.check, frame), partial(evaluate, frame)]
        for warm_up in calls:
            warm_up()
        ours, theirs = (seconds(call, 3) for call in calls)
        rows.append([name, f"{ours:.1f} s", f"{theirs:.1f} s ({theirs / ours:.1f}×)"])
    spark.stop()
    print_table(["Columns", "anygood.check", "Four evaluator calls"], rows)


if __name__ == "__main__":
    main()
