"""Train ready-made models from their public sources, and pack them with their model cards."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import spacy
import srsly

from benchmarks import recipes
from benchmarks.runs import Workspace, parse_with_workspace
from spacy_nested_boundary import ready_made
from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.evaluation import evaluate_pipeline

_PIPE = "nested_boundary_ner"
_LICENCE = "CC BY-SA 4.0"
_CARDS = Path(__file__).with_name("model_cards.yml")
_MOST_BYTES = 8_000_000


def pack(model: Path, output: Path, threshold: float | None = None) -> None:
    """Save a pipeline with its weights in 8 bits, and nothing of its training data or paths."""
    trained = spacy.load(model)
    config = trained.config
    config["paths"] = dict.fromkeys(config["paths"])
    config["corpora"]["train"]["lessons"] = None
    if threshold is not None:
        config["components"][_PIPE]["threshold"] = threshold
    # Fewer candidates are quicker, and as accurate on the dev sets.
    config["components"][_PIPE]["model"]["boundary_threshold"] = 0.1
    # A new vocabulary, as the trained one holds every word that training saw.
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    pipe = nlp.get_pipe(_PIPE)
    pipe.from_bytes(trained.get_pipe(_PIPE).to_bytes(exclude=["vocab"]), exclude=["vocab"])
    for label in pipe.labels:
        nlp.vocab.strings.add(label)
    for layer in pipe.model.walk():
        layer.shims[0].saves_rounded = True
    nlp.to_disk(output)


def build(name: str, card: dict[str, Any], workspace: Workspace) -> None:
    run = f"{card['corpus']}-raw"
    folder = recipes.trained(workspace, run)
    with tempfile.TemporaryDirectory() as scratch:
        packed = Path(scratch, name)
        pack(folder / "model-best", packed, card.get("threshold"))
        nlp = spacy.load(packed)
        dev, test = (
            evaluate_pipeline(nlp, workspace.data(card["corpus"], split))
            for split in ("dev", "test")
        )
        meta = srsly.read_json(packed / "meta.json")
        meta.update(
            name=name.split("_", 1)[1],
            version="1.0.0",
            spacy_version=">=3.8,<4",
            description=card["description"],
            license=_LICENCE,
            sources=card["sources"],
            performance={f"nested_{key}": test["overall"][key] for key in "prf"},
            card={
                "method": card["method"],
                "limits": card["limits"],
                "test": _scores(test),
                "dev": _scores(dev),
                "teacher_dev": _scores(recipes.teacher_on_dev(workspace, run)),
            },
        )
        srsly.write_json(packed / "meta.json", meta)
        size = sum(path.stat().st_size for path in packed.rglob("*") if path.is_file())
        if size > _MOST_BYTES:
            raise InputError(f"{name} has {size:,} bytes, and the limit is {_MOST_BYTES:,}.")
        shutil.rmtree(ready_made.FOLDER / name, ignore_errors=True)
        shutil.copytree(packed, ready_made.FOLDER / name)
    print(f"Wrote {name}: {size / 1e6:.1f} MB, test F1 {100 * test['overall']['f']:.1f}")


def _scores(summary: dict[str, Any]) -> dict[str, Any]:
    def brief(row: dict[str, Any]) -> dict[str, Any]:
        return {key: round(row[key], 4) for key in ("p", "r", "f", "gold")}

    return {
        "overall": brief(summary["overall"]),
        "inner": brief(summary["nesting"]["inner"]),
        "labels": {label: brief(row) for label, row in summary["labels"].items()},
    }


def main() -> None:
    cards = srsly.read_yaml(_CARDS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=["all", *cards])
    options, workspace = parse_with_workspace(parser)
    try:
        for name in cards if "all" in options.names else options.names:
            build(name, cards[name], workspace)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
