"""The driver's tables and plots. RECORD keeps their cycles, for projecting at a new clock."""

import json
from collections.abc import Iterator, Sequence

import showing
from showing import DOCS

from aescomb.bench import driver, teeth
from aescomb.bench.table import Row
from aescomb.toolchain import configs

# `clocks` measures nothing: every run applies the clocks of synth/report.json to every table.
NAMES = (*driver.DMA_TABLES, "teeth", "clocks")
RECORD = DOCS / "driver.json"


def config_of(name: str) -> configs.Config:
    return configs.load({"sectors": "full", "transports": "comb128-dma"}.get(name, "comb"))


def paragraphs(name: str, rows: list[Row]) -> list[str]:
    config = config_of(name)
    table = driver.table(name, rows, config, driver.routed_mhz(config, dma=config.top == "dma"))
    shown = showing.sweep(table, f"driver-{name}") if name == "sizes" else [table.grid()]
    return [f"{table.title}. {table.note}", *shown]


def measure(names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    for name in names:
        if name == "teeth":
            teeth.draw("comb", DOCS / "images/teeth.svg")
        elif name != "clocks":
            print(f"Measuring {name}", flush=True)
            fresh = {name: driver.measure_rows(name, config_of(name))}
            RECORD.write_text(json.dumps(json.loads(RECORD.read_text()) | fresh, indent=1) + "\n")
    for name, rows in json.loads(RECORD.read_text()).items():
        yield name, paragraphs(name, rows)
