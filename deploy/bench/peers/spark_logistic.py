"""The peer of against_spark.py: Spark MLlib's logistic regression in local mode, on loopback."""

import json
import os
import sys
import tempfile
from pathlib import Path

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"

from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.sql import DataFrame, SparkSession, functions

# The generator's weights have a variance of 1/12, which makes this the best penalty.
PENALTY = 12


def bytes_moved(events: Path) -> int:
    """What tasks sent to the driver and to each other.

    In local mode a broadcast does not travel, and is not counted.
    """
    total = 0
    for file in events.iterdir():
        for line in file.read_text().splitlines() if not file.name.startswith(".") else []:
            metrics = json.loads(line).get("Task Metrics")
            if metrics:
                total += metrics["Result Size"] + metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
    return total


def main(train: str, test: str, rows: str, features: str, iterations: str) -> None:
    with tempfile.TemporaryDirectory() as events:
        spark = (
            SparkSession.builder.master("local[2]")
            .config(
                map={
                    "spark.driver.bindAddress": "127.0.0.1",
                    "spark.driver.host": "127.0.0.1",
                    "spark.ui.enabled": False,
                    "spark.driver.memory": "8g",
                    "spark.driver.maxResultSize": 0,
                    "spark.sql.files.maxPartitionBytes": "64g",
                    "spark.eventLog.enabled": True,
                    "spark.eventLog.dir": events,
                    "spark.eventLog.compress": False,
                    "spark.eventLog.rolling.enabled": False,
                }
            )
            .getOrCreate()
        )

        def read(path: str) -> DataFrame:
            data = spark.read.format("libsvm").option("numFeatures", features).load(path)
            return data.withColumn("label", (functions.col("label") > 0).cast("double"))

        model = LogisticRegression(maxIter=int(iterations), regParam=PENALTY / int(rows), standardization=False).fit(
            read(train).cache()
        )
        loss = MulticlassClassificationEvaluator(metricName="logLoss").evaluate(model.transform(read(test)))
        spark.stop()
        print(json.dumps({"test_logloss": loss, "bytes_moved": bytes_moved(Path(events))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
