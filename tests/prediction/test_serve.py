import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_nested_boundary import InputError, to_json
from spacy_nested_boundary.cli import app
from tests.evaluation.samples import HOSTILE
from tests.helpers import MAYOR, NAME

uvicorn = pytest.importorskip("uvicorn")
httpx = pytest.importorskip("httpx")

from spacy_nested_boundary.prediction import server  # noqa: E402

# What Label Studio 1.23.2 sent when a backend was connected and asked for predictions.
RECORDED = Path(__file__).with_name("label_studio_requests.jsonl")


@pytest.fixture(scope="module")
def nlp(model_path):
    nlp = spacy.load(model_path)
    nlp.max_length = 200
    return nlp


@pytest.fixture(scope="module")
def client(nlp):
    served = server.create_app(nlp, nlp.get_pipe(NAME), title=HOSTILE)
    runner = uvicorn.Server(uvicorn.Config(served, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
            yield client
        runner.should_exit = True
        thread.join()


def config(labels='<Label value="PER"/>', text=""):
    return (
        f'<View><Labels name="ner" toName="body">{labels}</Labels>'
        f'<Text name="body" value="$article" {text}/></View>'
    )


def test_one_text_or_several_from_many_threads(client, nlp):
    spans = [
        {**s, "score": pytest.approx(s["score"], abs=1e-5)} for s in to_json(nlp(MAYOR))["spans"]
    ]
    expected = {"text": MAYOR, "spans": spans}
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: client.post("/mentions", json={"text": MAYOR}), range(8))
    assert spans and [answer.json() for answer in answers] == [expected] * 8
    body = json.dumps({"texts": [MAYOR, ""]})
    assert client.post("/mentions", content=body).json() == {
        "documents": [expected, {"text": "", "spans": []}]
    }
    assert client.post("/mentions", content=r'{"text": "\ud83d"}').json()["text"] == "\ufffd"


def test_what_a_real_label_studio_sent(client, nlp, monkeypatch):
    # The tiny model knows one sentence, and is unsure of these.
    monkeypatch.setitem(nlp.get_pipe(NAME).cfg, "threshold", 0.0)
    requests = [json.loads(line) for line in RECORDED.read_bytes().splitlines()]
    health, setup, predicted = (client.request(**request).json() for request in requests)
    assert (health["status"], setup) == ("UP", {"model_version": "spacy-nested"})
    texts = [task["data"]["text"] for task in requests[2]["json"]["tasks"]]
    found = [
        [(r["value"]["start"], r["value"]["end"], *r["value"]["labels"]) for r in task["result"]]
        for task in predicted["results"]
    ]
    assert found[0] and found == [
        [(span["start"], span["end"], span["label"]) for span in to_json(nlp(text))["spans"]]
        for text in texts
    ]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ('<Label value="per"/>', ["per"]),
        (
            '<Label value="Person" predicted_values="X,PER"/><Label value="Place" alias="LOC"/>',
            ["Person", "LOC"],
        ),
    ],
)
def test_results_use_the_projects_own_names(client, labels, expected):
    body = {"tasks": [{"data": {"article": MAYOR}}], "label_config": config(labels)}
    (task,) = client.post("/predict", json=body).json()["results"]
    assert [(r["from_name"], r["to_name"], *r["value"]["labels"]) for r in task["result"]] == [
        ("ner", "body", label) for label in expected
    ]


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/mentions", b"{", 400, "not valid JSON"),
        ("/mentions", b"\xff", 400, "not valid JSON"),
        pytest.param("/mentions", b"[" * 5000, 400, "not valid JSON", id="deep"),
        ("/mentions", [], 422, "must be a JSON object"),
        ("/mentions", {}, 422, 'either "text"'),
        ("/mentions", {"texts": "a"}, 422, "must be a list"),
        ("/mentions", {"texts": ["a", None]}, 422, "text 2 must be a string"),
        ("/mentions", {"texts": ["a"] * 1001}, 413, "1,000 texts"),
        ("/mentions", {"text": "a" * 201}, 413, "the limit is 200"),
        ("/mentions", {"text": "a", "more": " " * 20_000}, 413, "10,000 bytes"),
        ("/predict", {"text": "a"}, 422, "Post texts to /mentions"),
        ("/predict", {"tasks": [{"data": {"body": "a"}}, 1]}, 422, 'a string under "text"'),
        (
            "/predict",
            {"tasks": [], "label_config": config(text='valueType="url"')},
            422,
            "fetches nothing",
        ),
        ("/setup", {"schema": "<View>"}, 422, "not valid XML"),
        ("/setup", {"schema": "<View>\ud83d</View>"}, 422, "not valid XML"),
        ("/setup", {"schema": "<!DOCTYPE a><View/>"}, 422, "without a DOCTYPE"),
        ("/setup", {"schema": "<View/>"}, 422, "no <Labels> tag"),
        ("/setup", {"schema": config("")}, 422, "none of the model's labels: LOC, PER"),
    ],
)
def test_a_bad_request_gets_its_cause(client, monkeypatch, route, body, status, cause):
    monkeypatch.setattr(server, "MAX_BODY_BYTES", 10_000)
    answer = client.post(route, content=body if isinstance(body, bytes) else json.dumps(body))
    assert answer.status_code == status and cause in answer.json()["detail"]


def test_the_page_draws_what_is_typed(client, page):
    page.goto(str(client.base_url))
    page.fill("#text", MAYOR)
    page.wait_for_selector(".nested-bar")
    assert [bar[:3] for bar in page.locator(".nested-bar").all_inner_texts()] == ["LOC", "PER"]
    page.fill("#text", HOSTILE)
    page.wait_for_selector("#diagram:has-text('onerror')")
    assert page.evaluate("window.ran") is None and page.title() == HOSTILE


def test_the_command_listens_on_loopback_and_names_a_busy_port(client, model_path, monkeypatch):
    addresses = []
    monkeypatch.setattr(
        uvicorn.Server, "run", lambda _, sockets: addresses.append(sockets[0].getsockname()[0])
    )
    assert CliRunner().invoke(app, ["serve", str(model_path), "--port", "0"]).exit_code == 0
    assert addresses == ["127.0.0.1"]
    busy = CliRunner().invoke(app, ["serve", str(model_path), "--port", str(client.base_url.port)])
    assert isinstance(busy.exception, InputError) and "cannot listen" in str(busy.exception)
