"""Builds a Verilated module with its C++ harness, and keeps it in the user's cache."""

import contextlib
import hashlib
import os
import re
import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from aescomb.errors import ToolError
from aescomb.toolchain import configs, processes, staging, tools

# Twins of equal timing that simulate faster, or at all.
SIMULATION_PARAMETERS = {"SboxTable": 1, "VendorRam": 0}

_VERILATOR_FLAGS = ("--x-initial", "unique", "--x-assign", "fast", "-O3", "-Wno-fatal")
# In separate files, a third of the compiler's time would go to precompiled headers.
ONE_FILE = "VM_PARALLEL_BUILDS=0"
# -O2 takes twice as long to compile, for little gain on straight-line code.
_MAKE_FLAGS = (ONE_FILE, "OPT_FAST=-O1", "OPT_GLOBAL=-O2")
_BOUND_MODULE = re.compile(r"(?m)^bind (\w+)")
_BOUND_RULES = re.compile(r"(?m)^bind \w+ (\w+)")
_ERROR = re.compile(r"%Error|error: ")
_UNUSED_SECONDS = 30 * 24 * 3600


def parameter_flags(
    top: str, parameters: Mapping[str, int], more_rtl: Sequence[Path] = ()
) -> list[str]:
    """Verilator's options for `parameters`, and for the SIMULATION_PARAMETERS that `top` has."""
    text = "".join(
        file.read_text() for file in [*configs.rtl_files(), *more_rtl] if file.stem == top
    )
    twins = {n: v for n, v in SIMULATION_PARAMETERS.items() if re.search(rf"\b{n}\s*=", text)}
    # An unsized number would be 32 bits wide, which Verilator warns of for a `bit`.
    return [
        f"-G{name}=1'b{value:d}" if re.search(rf"\bbit\s+{name}\b", text) else f"-G{name}={value:d}"
        for name, value in (twins | dict(parameters)).items()
    ]


def build(
    top: str,
    parameters: Mapping[str, int],
    sources: Sequence[Path],
    *,
    include_dirs: Sequence[Path] = (),
    trace: bool = False,
    cflags: Sequence[str] = (),
    verilator_flags: Sequence[str] = (),
) -> Path:
    """The shared library of module `top`, as the class Vtop of "Vtop.h", and of `sources`.

    `sources` are SystemVerilog or C++. `parameters` override SIMULATION_PARAMETERS. With `trace`,
    VM_TRACE is 1 and the model can write VCD.
    """
    options = [
        *_VERILATOR_FLAGS,
        *parameter_flags(top, parameters, [s for s in sources if s.suffix == ".sv"]),
        *(["--trace-vcd", "--trace-structs"] if trace else []),
        *("-CFLAGS", shlex.join(["-fPIC", *cflags])),
        # -Bsymbolic keeps two models in one process from sharing Verilator's runtime.
        *("-LDFLAGS", "-shared -Wl,-Bsymbolic"),
        *verilator_flags,
    ]
    files = [*configs.rtl_files(), *sources]
    texts = staging.gather(files, include_dirs)
    names = [file.name for file in files]
    return compiled(top, texts, [*options, *names], _MAKE_FLAGS, suffix=".so")


def compiled(
    top: str,
    texts: Mapping[str, bytes],
    arguments: Sequence[str],
    make_flags: Sequence[str],
    *,
    suffix: str = "",
) -> Path:
    """What Verilator and make build from `arguments`, in a folder that holds only `texts`.

    The rules of rtl/formal/binds are added. These texts are also the whole key of the cache, so no
    other file causes a new build, and installed copies share one.
    """
    rules = _rule_files(texts)
    texts = {**texts, **staging.gather(rules)}
    arguments = [*arguments, "--assert", *(file.name for file in rules)]
    digest = hashlib.sha256(repr([tools.VERSIONS["verilator"], arguments, make_flags]).encode())
    for name, text in texts.items():
        digest.update(name.encode() + hashlib.sha256(text).digest())
    model = tools.cache_dir() / "models" / f"{top}-{digest.hexdigest()[:20]}{suffix}"
    model.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(model.with_suffix(".lock")):
        if not model.exists():
            print(f"Building the simulator of {top} (once; about a minute)", file=sys.stderr)
            _compile(model, texts, ["--top-module", top, *arguments], make_flags)
            _remove_unused(model.parent)
        model.touch()
    return model


def _rule_files(texts: Mapping[str, bytes]) -> list[Path]:
    """Each file of binds whose modules are all among `texts`, after the rules that they bind."""
    formal = configs.source_root() / "rtl/formal"
    binds = [
        file
        for file in sorted(formal.glob("binds/*.sv"))
        if all(f"{module}.sv" in texts for module in _BOUND_MODULE.findall(file.read_text()))
    ]
    rules = {name for file in binds for name in _BOUND_RULES.findall(file.read_text())}
    return [*(formal / f"parts/{name}.sv" for name in sorted(rules)), *binds]


def _compile(
    model: Path, texts: Mapping[str, bytes], arguments: Sequence[str], make_flags: Sequence[str]
) -> None:
    verilate = [str(tools.find("verilator")), "--cc", "--exe", "--prefix", "Vtop", "--Mdir", "."]
    verilate.append("--no-MMD")  # or make would be given Verilator's own path
    # Verilator's makefile refuses a CURDIR with a space, though it has no use for it.
    make = ["make", "-f", "Vtop.mk", f"-j{os.cpu_count() or 1}", "CURDIR=.", "OBJCACHE=./ccache"]
    log = model.with_suffix(".log")
    with processes.scratch_folder(model.parent) as folder:
        staging.write(texts, folder)
        (folder / "ccache").symlink_to(tools.find("ccache"))
        (folder / "verilator-root").symlink_to(tools.verilator_root())
        environment = tools.environment() | {"VERILATOR_ROOT": "verilator-root"}
        for command in [*verilate, "-o", "model", *arguments], [*make, *make_flags]:
            if processes.run(command, folder / "log", environment=environment):
                output = (folder / "log").replace(log).read_text(errors="replace")
                errors = [line for line in output.splitlines() if _ERROR.search(line)]
                cause = errors[0] if errors else f"{Path(command[0]).name} failed"
                raise ToolError(f"cannot build the simulator: {cause} (the rest is in {log})")
        (folder / "model").replace(model)


def _remove_unused(folder: Path) -> None:
    for file in folder.iterdir():
        # Another process may be building, and removing too.
        with contextlib.suppress(FileNotFoundError):
            unused = file.stat().st_mtime < time.time() - _UNUSED_SECONDS
            if unused and file.is_file() and file.suffix != ".lock":
                file.unlink()
