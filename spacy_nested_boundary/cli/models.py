"""`spacy-nested models`."""

import json

from .. import ready_made


def models() -> None:
    """List the ready-made models, whose names work wherever a command takes a model."""
    for name in ready_made.NAMES:
        meta = json.loads((ready_made.folder_of(name) / "meta.json").read_text(encoding="utf-8"))
        print(f"{name}: {meta['description']}")
        print(f"  Test F1 {100 * meta['performance']['nested_f']:.1f}")
        print(f"  Labels: {', '.join(meta['labels']['nested_boundary_ner'])}")
