"""A long sweep stands on its page as a plot, with its numbers in a file."""

import csv
from dataclasses import replace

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
    columns = [replace(column, style=column.style.replace(",", "")) for column in table.columns]
    with (DOCS / file).open("w", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(column.heading for column in columns)
        for row in table.rows:
            writer.writerow(column.show(row.get(column.key)) for column in columns)
    return f"[The numbers]({file})"


def sweep(table: Table, stem: str) -> list[str]:
    """`stem` names its files."""
    return [picture(table, stem), numbers(table, stem)]
