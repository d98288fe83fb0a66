"""Train, evaluate and time every head on a GPU: python -m benchmarks.gpu --gpu-id 0"""

import argparse
import sys
from pathlib import Path

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.evaluation import evaluate_pipeline
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.prediction.loading import load_pipeline, require_gpu

from . import probes
from .rows import Rows, percent, print_markdown
from .runs import ENCODER, RUNS_FOLDER, Workspace, parse_with_workspace
from .training import train

_PRESETS = ("default", "boundary_aware", "transformer", "teacher", "boningknife")


def every_head(workspace: Workspace, corpus: str, steps: int, transformer: str | None) -> Rows:
    data = [workspace.data(corpus, split) for split in ("train", "dev")]
    texts = [record.text for record in read_records(data[1])]
    yield "Preset", "Training, s", "Dev F1", "Words a second", "One sentence, ms"
    for preset in _PRESETS:
        config, output = Path("configs", f"{preset}.cfg"), RUNS_FOLDER / f"gpu-{corpus}-{preset}"
        options = [f"--training.max_steps={steps}", f"--training.eval_frequency={steps}"]
        if transformer and "Transformer" in config.read_text(encoding="utf-8"):
            options += [f"--{ENCODER}.name", transformer]
        cost = train(config, *data, output, workspace.gpu_id, options)
        nlp = load_pipeline(str(output / "model-best"), gpu_id=workspace.gpu_id)
        speed = probes.throughput(output / "model-best", texts, workspace.gpu_id)
        yield (
            preset,
            f"{cost['wall_seconds']:.0f}",
            percent(evaluate_pipeline(nlp, data[1])["overall"]["f"]),
            f"{speed['words_per_second']:,.0f}",
            f"{speed['latency_ms']:.1f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="genia", help="or demo, which needs no download")
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--transformer", help="a model or folder, in place of each preset's own")
    options, workspace = parse_with_workspace(parser)
    try:
        if workspace.gpu_id >= 0:
            require_gpu(workspace.gpu_id)
        print_markdown(every_head(workspace, options.corpus, options.steps, options.transformer))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
