"""Predict on a PySpark DataFrame. Needs the `spark` extra; docs/predict.md has the recipe."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError, Location
from .records import Record

try:
    import pyarrow as pa
    from pyspark import SparkFiles
    from pyspark.sql import DataFrame, functions, types
    from pyspark.sql.pandas.types import to_arrow_type
except ImportError as error:
    raise ImportError(
        "spacy_nested_boundary.spark needs PySpark. Install the package with its spark extra."
    ) from error

if TYPE_CHECKING:
    from .prediction.predictor import Predictor

__all__ = ["add_mentions"]

_MENTIONS = types.ArrayType(
    types.StructType(
        [
            types.StructField("start", types.IntegerType()),
            types.StructField("end", types.IntegerType()),
            types.StructField("label", types.StringType()),
            types.StructField("text", types.StringType()),
            types.StructField("score", types.FloatType()),
        ]
    )
)


def add_mentions(
    frame: DataFrame,
    model: str | Path,
    *,
    text_column: str = "text",
    output_column: str = "mentions",
    spans_key: str | None = None,
) -> DataFrame:
    """Add a column of `array<struct<start, end, label, text, score>>`; null text gives null.

    Each worker loads `model` once: an installed package, a folder that the worker can read, or
    the name of one that was sent with `addFile` or `--archives`.
    """
    if text_column not in frame.columns:
        raise InputError(f"There is no column {text_column!r} in {frame.columns}. Set text_column.")
    if output_column in frame.columns:
        raise InputError(f"The column {output_column!r} exists. Drop it, or set output_column.")
    text_type = frame.schema[text_column].dataType
    if not isinstance(text_type, types.StringType):
        raise InputError(
            f"The column {text_column!r} holds {text_type.simpleString()}. Cast it to string."
        )
    name = str(model)

    def find(columns: Iterator[pa.Array]) -> Iterator[pa.Array]:
        predictor = _predictor(name, spans_key)
        for texts in columns:
            yield pa.array(
                _mentions(predictor, texts.to_pylist(), text_column), to_arrow_type(_MENTIONS)
            )

    # Spark may run a deterministic function again for each use of its column.
    udf = functions.arrow_udf(find, _MENTIONS).asNondeterministic()
    # The backticks keep a dot in the name from meaning a field.
    return frame.withColumn(output_column, udf(f"`{text_column.replace('`', '``')}`"))


def _predictor(model: str, spans_key: str | None) -> "Predictor":
    sent = Path(SparkFiles.get(model))
    path = sent if sent.exists() else Path(model)
    if not path.exists():
        return _load(model, spans_key, 0.0)
    # Workers outlive a job, and the folder may have been trained or tuned again since.
    changed = max((file.stat().st_mtime for file in path.glob("*")), default=0.0)
    return _load(str(path), spans_key, changed)


@lru_cache(maxsize=2)
def _load(model: str, spans_key: str | None, changed: float) -> "Predictor":
    from .prediction.loading import find_pipe, load_pipeline
    from .prediction.predictor import Predictor

    nlp = load_pipeline(model)
    return Predictor(nlp, find_pipe(nlp, spans_key).key)


def _mentions(
    predictor: "Predictor", texts: list[str | None], column: str
) -> Iterator[list[dict[str, Any]] | None]:
    from .formats import record_to_dict
    from .prediction.predictor import batches

    location = Location(f"column {column!r}")
    records = (Record(text, location=location) for text in texts if text is not None)
    results = (result for batch in batches(records, 1000) for result in predictor.predict(batch))
    for text in texts:
        result = None if text is None else next(results)
        if isinstance(result, InputError):
            raise result
        yield None if result is None else record_to_dict(result, tokens=False)["spans"]
