"""A pipeline behind HTTP: JSON for programs, Label Studio's backend protocol, and a page."""

import json
import threading
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from spacy.language import Language

from ...errors import InputError, Location
from ...formats import record_to_dict
from ...formats.writers.label_studio import MODEL_VERSION, labelling_config, prediction
from ...pipe import NestedBoundaryNER
from ...records import Record
from ...results.diagram import draw
from ...results.pages import page_template
from ...results.views import mention_bar
from ..predictor import Predictor, batches
from .labelling_project import LabellingProject

MAX_BODY_BYTES = 10_000_000
MAX_TEXTS = 1000
_LINE_WIDTH = 100


async def _json_object(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if max(len(body), int(request.headers.get("content-length", 0))) > MAX_BODY_BYTES:
            raise HTTPException(413, f"a request may have {MAX_BODY_BYTES:,} bytes. Send less.")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        raise InputError('the body must be a JSON object, such as {"text": "..."}.')
    return value


Body = Annotated[dict[str, Any], Depends(_json_object)]


def create_app(nlp: Language, pipe: NestedBoundaryNER, *, title: str) -> FastAPI:
    """A text may have `nlp.max_length` characters."""
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(openapi_url=None)
    predictor = Predictor(nlp, pipe.key)
    # The predictor's memory zone is for one thread at a time.
    lock = threading.Lock()
    page = page_template(__name__, "page.html").render(
        title=title, labels=pipe.labels, max_length=nlp.max_length
    )

    def predict(texts: Sequence[Any]) -> list[Record]:
        records = _checked_records(texts, nlp.max_length)
        with lock:
            results = [r for batch in batches(records, MAX_TEXTS) for r in predictor.predict(batch)]
        for result in results:
            if isinstance(result, InputError):
                raise result
        return [result for result in results if isinstance(result, Record)]

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 422)

    @app.get("/")
    def show_page() -> Response:
        return HTMLResponse(page.encode(errors="replace"))

    @app.post("/mentions")
    def find_mentions(body: Body) -> Response:
        if ("text" in body) == ("texts" in body):
            raise InputError('give either "text", a string, or "texts", a list of strings.')
        texts = [body["text"]] if "text" in body else _list_under("texts", body)
        found = [record_to_dict(record, tokens=False) for record in predict(texts)]
        return JSONResponse(found[0] if "text" in body else {"documents": found})

    @app.post("/diagram")
    def draw_mentions(body: Body) -> Response:
        (record,) = predict([body.get("text")])
        bars = [mention_bar(mention) for mention in record.mentions or ()]
        return JSONResponse({"html": draw(record.text, below=bars, width=_LINE_WIDTH)})

    @app.get("/label-config.xml")
    def show_labelling_config() -> Response:
        return Response(labelling_config(pipe.labels), media_type="application/xml")

    @app.get("/health")
    def report_health() -> Response:
        limits = {"bytes": MAX_BODY_BYTES, "texts": MAX_TEXTS, "characters": nlp.max_length}
        return JSONResponse({"status": "UP", "labels": pipe.labels, "limits": limits})

    @app.post("/setup")
    def check_project(body: Body) -> Response:
        LabellingProject(body.get("schema"), pipe.labels).warn_of_missing_labels()
        return JSONResponse({"model_version": MODEL_VERSION})

    @app.post("/predict")
    def predict_tasks(body: Body) -> Response:
        if "tasks" not in body:
            raise InputError('this route takes Label Studio\'s "tasks". Post texts to /mentions.')
        project = LabellingProject(body.get("label_config"), pipe.labels)
        records = predict([project.text_of(task) for task in _list_under("tasks", body)])
        results = [prediction(r, to_name=project.text_name, tags=project.tags) for r in records]
        return JSONResponse({"results": results})

    @app.post("/webhook")
    def ignore_event() -> Response:
        """Label Studio tells its backends of each annotation, for those that train."""
        return JSONResponse({})

    return app


def _list_under(key: str, body: dict[str, Any]) -> list[Any]:
    if not isinstance(body[key], list):
        raise InputError(f'"{key}" must be a list.')
    return body[key]


def _checked_records(texts: Sequence[Any], max_length: int) -> list[Record]:
    if len(texts) > MAX_TEXTS:
        raise HTTPException(413, f"a request may have {MAX_TEXTS:,} texts. Send fewer.")
    records = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InputError(f"text {number} must be a string.")
        if len(text) > max_length:
            raise HTTPException(
                413,
                f"text {number} has {len(text):,} characters, and the limit is {max_length:,}. "
                "Split it, or start the server with a higher --max-length.",
            )
        records.append(Record(text, location=Location(f"text {number}")))
    return records
