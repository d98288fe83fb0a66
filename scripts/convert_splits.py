"""Convert the train, dev and test data to DocBin files, starting spaCy only once."""

import argparse
import sys
from pathlib import Path

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.formats import Report, read_records, write_records
from spacy_nested_boundary.formats.docs import blank_pipeline
from spacy_nested_boundary.formats.splits import SPLIT_NAMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for split in SPLIT_NAMES:
        parser.add_argument(split, type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--lang", default="en")
    options = parser.parse_args()
    try:
        nlp = blank_pipeline(options.lang, fine=True)
        for split in SPLIT_NAMES:
            report, target = Report(), options.output / f"{split}.spacy"
            records = read_records(getattr(options, split), report=report)
            write_records(records, target, nlp=nlp, report=report)
            print(f"{report}\nWrote {target}\n")
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
