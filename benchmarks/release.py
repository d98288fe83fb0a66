"""The release that speed and memory are compared with, installed beside this version."""

import subprocess
import sys
from pathlib import Path

COMMIT = "cbd86ba"
FOLDER = Path("training/release")
CONFIG = FOLDER / "spacy_nested_boundary/configs/default.cfg"


def environment() -> dict[str, str]:
    """The variables under which Python finds that release, and this one's dependencies."""
    if not CONFIG.exists():
        source = FOLDER.with_suffix(".zip").resolve()
        source.parent.mkdir(parents=True, exist_ok=True)
        repository = Path(__file__).parent.parent
        subprocess.run(["git", "archive", "-o", source, COMMIT], cwd=repository, check=True)
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, "--target", FOLDER, source], check=True)
    return {"PYTHONPATH": str(FOLDER.resolve()), "PYTHONSAFEPATH": "1"}
