import inspect
import shutil
import sys

import pytest
import spacy

from spacy_nested_boundary import InputError, to_json
from tests.helpers import MAYOR

sql = pytest.importorskip("pyspark.sql")

from spacy_nested_boundary.spark import add_mentions  # noqa: E402


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
        }
        with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as s:
            yield s


def test_equals_one_process_and_loads_once(spark, model_path, tmp_path):
    texts = [MAYOR, None, None, None, "", " ", f"🎉 {MAYOR}", "York"]
    # Sent to the worker, as on a cluster.
    sent = shutil.copytree(model_path, tmp_path / "sent-model")
    spark.sparkContext.addFile(str(sent), recursive=True)
    frame = spark.createDataFrame(list(enumerate(texts)), "id int, `body.text` string")
    result = add_mentions(frame.repartition(2), "sent-model", text_column="body.text")
    assert result.schema["mentions"].dataType.simpleString() == (
        "array<struct<start:int,end:int,label:string,text:string,score:float>>"
    )
    nlp = spacy.load(model_path)
    for row, text in zip(sorted(result.collect()), texts, strict=True):
        expected = None if text is None else to_json(nlp(text))["spans"]
        assert row.asDict(recursive=True)["mentions"] == (
            expected and [{**s, "score": pytest.approx(s["score"], abs=1e-5)} for s in expected]
        )

    @sql.functions.arrow_udf("long")
    def loads(ids):
        import pyarrow

        from spacy_nested_boundary.spark import _load

        return pyarrow.array([_load.cache_info().misses] * len(ids))

    assert {row[0] for row in frame.select(loads("id")).collect()} == {1}


def test_wrong_columns_are_refused_at_once(spark):
    frame = spark.range(1).withColumn("text", sql.functions.lit("York"))
    for options, message in [
        ({"text_column": "body"}, "no column 'body'"),
        ({"text_column": "id"}, "Cast it to string"),
        ({"output_column": "id"}, "exists"),
    ]:
        with pytest.raises(InputError, match=message):
            add_mentions(frame, "model", **options)


def test_public_names():
    assert sys.modules[add_mentions.__module__].__all__ == ["add_mentions"]
    parameters = inspect.signature(add_mentions).parameters
    assert list(parameters) == ["frame", "model", "text_column", "output_column", "spans_key"]
    assert [p.default for p in parameters.values()][2:] == ["text", "mentions", None]
