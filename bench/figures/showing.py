"""A long sweep stands on its page as a plot, with its numbers in a file."""

import csv

from aescomb.bench import plot
from aescomb.bench.table import Table
from aescomb.toolchain import configs, pages

DOCS = configs.source_root() / pages.FIGURES


def picture(table: Table, stem: str) -> str:
    image = f"images/{stem}.svg"
    plot.draw(table, DOCS / image)
    return f"![Plot]({image})"


def numbers(table: Table, stem: str) -> str:
    file = f"data/{stem}.csv"
    with (DOCS / file).open("w", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(column.heading for column in table.columns)
        for row in table.rows:
            writer.writerow(c.show(row.get(c.key)).replace(",", "") for c in table.columns)
    return f"[The numbers]({file})"


def sweep(table: Table, stem: str) -> list[str]:
    """`stem` names its files."""
    return [picture(table, stem), numbers(table, stem)]
