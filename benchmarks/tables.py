"""Train what a published table needs, unless that is done, and print the table."""

import argparse
import sys

from spacy_nested_boundary.errors import InputError

from . import comparison, labels, learning, papers, product, typography
from .rows import print_markdown
from .runs import parse_with_workspace

TABLES = {
    table.__name__.replace("_", "-"): table
    for table in (
        learning.learning,
        learning.own_teacher,
        learning.head_start,
        typography.typography,
        product.accuracy,
        comparison.peers,
        comparison.speed,
        comparison.ready_made_speed,
        comparison.footprint,
        product.small,
        product.stages,
        labels.labels,
        product.raw_text,
        product.books,
        product.scaling,
        product.stream,
        product.conversion,
        papers.zheng,
        papers.zheng_details,
        papers.zheng_ablations,
        papers.boningknife,
        papers.boningknife_ablation,
        papers.transformer,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["all", *TABLES])
    options, workspace = parse_with_workspace(parser)
    try:
        for name in TABLES if "all" in options.tables else options.tables:
            print(f"## {name}\n")
            print_markdown(TABLES[name](workspace))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
