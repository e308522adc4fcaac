"""Runs the cocotb tests of a file on a Verilated module, from a pytest test in the same file."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import cocotb_tools.config
import find_libpython

from aescomb.sim import verilate
from aescomb.toolchain import configs, staging

VPI_LIBRARY = "libcocotbvpi_verilator.so"


def run(top, bench, parameters=None, *, sources=(), tests=None, env=None, seconds=120):
    """Runs the file `bench` on module `top`, and fails unless some test ran and all passed.

    `sources` are SystemVerilog files beside those of rtl/aescomb.f, and `tests` is a regular
    expression that selects tests. Only the ports of `top` are visible. COCOTB_RANDOM_SEED in the
    environment replaces the fixed seed.
    """
    bench, parameters = Path(bench), dict(parameters or {})
    simulator = build(top, parameters, sources)
    libraries = [str(cocotb_tools.config.libs_dir), os.environ.get("LD_LIBRARY_PATH")]
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.xml")
        settings = {
            "COCOTB_TOPLEVEL": top,
            "COCOTB_TEST_MODULES": bench.stem,
            "COCOTB_TEST_FILTER": tests or ".",
            "COCOTB_RESULTS_FILE": str(results),
            "COCOTB_TRUST_INERTIAL_WRITES": "1",
            "GPI_USERS": f"{find_libpython.find_libpython()};"
            f"{cocotb_tools.config.pygpi_entry_point()}",
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries)),
            "PYGPI_PYTHON_BIN": sys.executable,
            "PYTHONPATH": os.pathsep.join([str(bench.parent), *sys.path]),
            "AESCOMB_BENCH_PARAMETERS": json.dumps(parameters),
        }
        subprocess.run(
            # Registers start at random values, so that a missing reset shows.
            [simulator, "+verilator+rand+reset+2", "+verilator+seed+1"],
            cwd=folder,
            env={"COCOTB_RANDOM_SEED": "1", **os.environ, **settings, **(env or {})},
            timeout=seconds,
            check=True,
        )
        assert results.exists(), "no cocotb test ran"
        cases = list(ElementTree.parse(results).iter("testcase"))
    assert any(case.find("skipped") is None for case in cases), "no cocotb test ran"
    failed = [c.get("name") for c in cases if c.findall("failure") or c.findall("error")]
    assert not failed, f"cocotb tests failed: {', '.join(failed)}"


def parameters():
    """Inside a cocotb test: the parameters that `run` was given."""
    return json.loads(os.environ["AESCOMB_BENCH_PARAMETERS"])


def build(top, parameters, sources=()):
    """The simulator of `top`, kept in the user's cache until a source or an option changes."""
    main = cocotb_tools.config.share_dir / "lib/verilator/verilator.cpp"
    files = [*configs.rtl_files(), *map(Path, sources), main]
    texts = staging.gather(files) | {
        # Making every signal public, as cocotb's own runner does, multiplies the build time.
        "ports.vlt": f'`verilator_config\npublic_flat_rw -module "{top}" -port "*"\n'.encode(),
        VPI_LIBRARY: (cocotb_tools.config.libs_dir / VPI_LIBRARY).read_bytes(),
    }
    arguments = [
        *("--vpi", "--timescale", "1ns/1ps", "--x-initial", "unique", "-Wno-fatal", "--quiet"),
        *("--output-split", "0", "-LDFLAGS", f"{VPI_LIBRARY} -Wl,--allow-shlib-undefined"),
        *verilate.parameter_flags(top, parameters, list(map(Path, sources))),
        *("ports.vlt", *(file.name for file in files)),
    ]
    # Python sets the pace of a bench, so optimising the C++ would not pay.
    make_flags = [verilate.ONE_FILE, "OPT_FAST=-O0", "OPT_GLOBAL=-O0"]
    return verilate.compiled(top, texts, arguments, make_flags)
