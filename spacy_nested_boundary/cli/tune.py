"""`spacy-nested tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import ready_made
from ..errors import InputError, Location
from ..prediction.loading import find_pipe, load_pipeline
from ..results.brackets import printable
from . import options
from .printing import print_notes, print_table

if TYPE_CHECKING:
    from ..evaluation.threshold_trials import Trial


def tune(
    model: Annotated[Path, typer.Argument(help="A pipeline's folder, which is changed in place.")],
    dev: Annotated[Path, typer.Argument(help="Development data; never the test set.")],
    per_label: Annotated[
        bool,
        typer.Option("--per-label", help="Try each label's threshold too; store only real gains."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the gain, and change nothing.")
    ] = False,
    spans_key: options.SpansKey = None,
    format: options.Format = None,
    layer: options.Layer = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Find the threshold with the best F1 on development data, and store it in the pipeline."""
    from ..evaluation.reading import ScoringReader
    from ..evaluation.tables import ADJUSTMENTS, score_table, trial_table
    from ..evaluation.tuning import choose_thresholds, fits_config, store_thresholds

    if str(model) in ready_made.NAMES and not model.is_dir():
        if not dry_run:
            raise InputError(
                f"{model} is part of the package, and stays as it is. Pass --dry-run to find the "
                f"threshold, or tune a copy of {ready_made.folder_of(str(model))}."
            )
    elif not model.is_dir():
        raise InputError("there is no such folder. Give one such as model-best.", Location(model))
    nlp = load_pipeline(str(model), gpu_id=gpu_id, code=code)
    pipe = find_pipe(nlp, spans_key)
    reader = ScoringReader(pipe.key)
    gold = reader.gold(dev, format, layer)
    tuning = choose_thresholds(nlp, pipe, gold, per_label=per_label, only_real_gains=per_label)
    if not dry_run:
        store_thresholds(model, nlp, pipe, tuning, gold)
    rows = {
        f"{tuning.before['threshold']:g} (before)": tuning.before,
        f"{tuning.threshold:g} ({'after' if per_label else 'best'})": tuning.after,
    }
    print_table(score_table("Threshold", rows))
    print_table(trial_table(tuning.trials))
    if unannotated := sum(record.mentions is None for record in gold):
        reader.notes.append(f"{ADJUSTMENTS['unannotated_documents']}: {unannotated:,}")
    if not per_label and tuning.is_changed and not tuning.trials[0].is_real:
        reader.notes.append(_luck_warning(tuning.trials[0], model, is_stored=not dry_run))
    if per_label and (unfit := [label for label in pipe.labels if not fits_config(label)]):
        reader.notes.append(f"Not tried, as config.cfg cannot name them: {', '.join(unfit)}")
    print_notes(reader.notes)
    own = "".join(f", {value:g} for {label}" for label, value in tuning.label_thresholds.items())
    chosen = printable(f"threshold {tuning.threshold:g}{own}")
    if dry_run:
        print(f"Nothing was changed. Without --dry-run, {chosen} would be stored.")
    else:
        print(f"Stored {chosen} and its scores in {model}")


def _luck_warning(trial: "Trial", model: Path, *, is_stored: bool) -> str:
    warning = f"The gain may be luck, and {trial.best:g} may do worse on new text."
    if not is_stored:
        return f"{warning} Keep {trial.present:g}, or tune on more data."
    return f"{warning} To go back, set threshold = {trial.present:g} in {model / 'config.cfg'}."
