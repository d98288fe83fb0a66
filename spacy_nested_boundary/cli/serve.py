"""`spacy-nested serve`."""

import socket
from typing import Annotated

import typer

from ..errors import InputError
from ..prediction.loading import find_pipe, load_pipeline
from ..prediction.thresholds import set_threshold
from . import options


def serve(
    model: options.Model,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The server asks for no password.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 9090,
    threshold: options.Threshold = None,
    max_length: Annotated[int, typer.Option(min=1, help="Characters in a text.")] = 100_000,
    spans_key: options.SpansKey = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Serve a pipeline over HTTP: for programs, for Label Studio, and on a page to try it."""
    try:
        import uvicorn

        from ..prediction.server import create_app
    except ModuleNotFoundError as error:
        raise InputError(
            f"serve needs {error.name}. Install the serve extra: "
            'pip install "spacy-nested-boundary[serve]".'
        ) from None

    nlp = load_pipeline(model, gpu_id=gpu_id, code=code)
    nlp.max_length = max_length
    pipe = find_pipe(nlp, spans_key)
    if threshold is not None:
        set_threshold(pipe, threshold)
    app = create_app(nlp, pipe, title=model)
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Change --host or --port."
        ) from None
    with listener:
        address = f"{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}"
        typer.echo(f"Serving {model} at http://{address}. Press Ctrl+C to stop.", err=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])
