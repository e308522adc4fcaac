"""The table of the other ciphers. Needs two idle cores and 1 GB of memory."""

import time
from collections.abc import Iterator, Sequence

import showing

from aescomb.bench import PROGRAM, ciphers, cpu

NAMES = ("ciphers-full",)


def measure(names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    [machine] = cpu.measure(["machine"], PROGRAM)[0].rows
    for name in names:
        start = time.monotonic()
        table = ciphers.measure(name)
        seconds = time.monotonic() - start
        method = f"{machine['processor']} with {machine['compiler']}, in {seconds:.0f} s"
        yield name, [*showing.sweep(table, name), f"Measured on {method}."]
