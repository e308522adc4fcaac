"""The tables and plots of the x86 library."""

import math
import time
from collections.abc import Iterator, Sequence

import showing
from tqdm import tqdm

from aescomb.bench import PROGRAM, cpu, plot
from aescomb.bench.spec import Row

NAMES = tuple(cpu.TABLES)
PLOTTED = ("peers-mix", "study-mix")
SWEEPS = {"batches", "lanes", "lengths", "study-lengths", "maps", "products"}
SWEEPS |= {"tofb-threads", "xts-threads", "xts-ciphers"}
PASSES = 3


def total_rate(row: Row) -> float:
    """Its other numbers name the row, or are too small to matter."""
    return sum(cell for cell in row.values() if not isinstance(cell, str))


def paragraphs(name: str, passes: list[list[Row]], seconds: float) -> list[str]:
    """A host can stay busy for seconds. Each row comes whole from its fastest pass."""
    timings = [max(attempts, key=total_rate) for attempts in zip(*passes, strict=True)]
    table = cpu.make_table(name, timings)
    command = f"`aescomb bench --table {name}`, {math.ceil(seconds)} s"
    heading, stem = f"{table.title} ({command}):", f"cpu-{name}"
    if name in SWEEPS:
        return [heading, *showing.sweep(table, stem)]
    return [heading, table.grid(), *([showing.picture(table, stem)] if name in PLOTTED else [])]


def measure(names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    plot.prepare(showing.DOCS / "images")
    passes: dict[str, list[list[Row]]] = {name: [] for name in names}
    wanted = {name: 1 if cpu.TABLES[name].slow else PASSES for name in names}
    turns = [name for turn in range(PASSES) for name in names if turn < wanted[name]]
    for name in tqdm(turns, unit="table", disable=None):
        start = time.monotonic()
        passes[name].append(cpu.take_timings(name, PROGRAM))
        if len(passes[name]) == wanted[name]:
            yield name, paragraphs(name, passes[name], time.monotonic() - start)
