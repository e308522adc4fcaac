"""Drives sim/lockstep.cpp, which compares the RTL with the cycle model on every cycle. Internal."""

import ctypes
import enum
import os
from collections import deque
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_bool, c_size_t, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from aescomb.errors import DeviceError, UsageError
from aescomb.sim import cycle_model, verilate, wire
from aescomb.sim.c_values import Structure, array, fields, number
from aescomb.toolchain import configs

# Control returns to Python this often, so that Ctrl-C works.
_CYCLES_A_CALL = 20_000


class MismatchError(DeviceError):
    """The RTL and the cycle model differ."""


class Pace(Structure):
    """How the bus masters behave. The `_idle` fields are percentages of cycles.

    `burst` is the longest run of cycles for which a master keeps one choice.
    """

    _fields_ = (
        *fields(c_uint32, "command_idle input_idle sink_idle bus_idle burst max_in_flight"),
        *fields(c_bool, "sink_waits_for_valid sink_holds_last"),
    )


@dataclass(frozen=True)
class Result:
    """A result packet, with the cycles of its command's first offer and of its last beat."""

    data: bytes
    status: str
    user: int
    offered: int
    finished: int


class Beat(NamedTuple):
    """A result beat, without its data."""

    keep: int
    tuser: int


class Observer(Protocol):
    """Is told what passes the ports, in order and without the cycles."""

    def on_command(self, command: wire.Command, packet: wire.Packet) -> None:
        """The core has accepted `command`. Its packet may be anywhere on its way."""

    def on_write(self, address: int, value: int, strobes: int) -> None:
        """The core has taken the data of a register write."""

    def on_read(self, address: int, value: int) -> None:
        """A register read has ended."""

    def on_result(self, result: Result, beats: Sequence[Beat]) -> None:
        """The last beat of a result has left."""

    def on_reset(self) -> None:
        """All work is dropped."""


class _Transfer(ctypes.Structure):
    _fields_ = (
        ("keep", c_uint64),
        ("value", c_uint32),
        ("kind", c_uint8),
        ("address", c_uint16),
        ("strobes", c_uint8),
    )


class _Access(Structure):
    _fields_ = (("value", c_uint32), ("address", c_uint16), ("strobes", c_uint8), ("write", c_bool))


class _Result(ctypes.Structure):
    _fields_ = (*fields(c_uint64, "offered finished size"), ("user", c_uint32))


class _Progress(ctypes.Structure):
    _fields_ = (
        *fields(c_uint64, "cycle writes_taken result_count read_count transfer_count"),
        ("results", POINTER(_Result)),
        ("result_bytes", c_void_p),
        ("read_values", POINTER(c_uint32)),
        ("transfers", POINTER(_Transfer)),
        ("mismatch", ctypes.c_char_p),
    )


_Kind = enum.IntEnum("_Kind", "COMMAND WRITE READ BEAT LAST_BEAT", start=0)
_Until = enum.IntEnum("_Until", "CYCLES BUS_IDLE IDLE", start=0)
_Outcome = enum.IntEnum("_Outcome", "REACHED RUNNING MISMATCH BROKEN_RULE STUCK", start=0)


def build(parameters: Mapping[str, int], *, trace: bool = False, top: str = "top") -> Path:
    """The harness for aescomb_TOP with `parameters`, built once."""
    root = configs.source_root()
    sources = [*root.glob(f"sim/ports/{top}/*.vlt"), *configs.top_files(top)]
    headers = ["sw_model/cycle", "sw_model/include", "sim", "sim/ports", f"sim/ports/{top}"]
    return verilate.build(
        f"aescomb_{top}",
        parameters,
        [*sources, root / "sim/lockstep.cpp", root / "sim/zeroed_state.cpp"],
        include_dirs=[root / folder for folder in headers],
        trace=trace,
    )


class Lockstep:
    """An aescomb_top that has just left reset, from random initial values, beside its model."""

    _top = "top"
    _address_bits = 8
    _status_name = staticmethod(wire.status_name)

    def __init__(
        self, parameters: Mapping[str, int], seed: int = 1, wave: Path | None = None
    ) -> None:
        cycle_model.library()
        self._harness = ctypes.CDLL(str(build(parameters, trace=wave is not None, top=self._top)))
        self._harness.lockstep_open.restype = c_void_p
        self._harness.lockstep_run.restype = c_uint8
        self._harness.lockstep_state.restype = c_void_p
        self._harness.lockstep_trace.restype = c_uint64
        config = cycle_model.pack_config(parameters)
        c_seed = number(c_uint32, seed, "the seed")
        path = os.fsencode(wave) if wave else None
        self._handle = c_void_p(self._harness.lockstep_open(config, c_seed, path))
        self._results: list[Result] = []
        self._reads: list[int] = []
        self._observer: Observer | None = None
        self._unaccepted: deque[tuple[wire.Command, wire.Packet]] = deque()
        self._beats: list[Beat] = []
        self.parameters = parameters
        self.beat = wire.BLOCK * parameters["Lanes"]
        self.cycle = 1
        self.writes_taken = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._harness.lockstep_close(self._handle)

    def observe(self, observer: Observer) -> None:
        """Tells `observer` of every transfer. Call it before anything is queued."""
        self._observer = observer
        self._harness.lockstep_log_transfers(self._handle)

    def pace(self, pace: Pace) -> None:
        """Sets the masters' behaviour from now on."""
        self._harness.lockstep_pace(self._handle, ctypes.byref(pace))

    def send(self, command: wire.Command, *packet_fields: bytes) -> None:
        """Queues a command and its input."""
        self.send_packet(command, wire.Packet.of(packet_fields, self.beat))

    def send_packet(self, command: wire.Command, packet: wire.Packet) -> None:
        """Queues a command and a packet, which need not agree with it."""
        beats = len(packet.keeps)
        if not beats or len(packet.data) != beats * self.beat:
            raise ValueError("a packet has one or more beats, and data for all of each")
        keeps = array(c_uint64, packet.keeps, "tkeep")
        self._harness.lockstep_send(
            self._handle, command.pack(), packet.data, keeps, c_size_t(beats)
        )
        if self._observer:
            self._unaccepted.append((command, packet))

    def post(self, address: int, value: int | None = None, strobes: int = 0xF) -> None:
        """Queues a register write, or without a value a read."""
        if address >> self._address_bits:
            raise UsageError(f"a register's address has {self._address_bits} bits")
        access = _Access(value or 0, address, strobes, value is not None)
        self._harness.lockstep_access(self._handle, ctypes.byref(access))

    def read(self, address: int) -> int:
        """Reads a register, after the accesses that are queued. The streams run meanwhile."""
        self.post(address)
        self._run_until(_Until.BUS_IDLE)
        value = self._reads[-1]
        self._reads.clear()
        return value

    def counter(self, name: str) -> int:
        """Reads a counter, such as CYCLES."""
        return self.read(wire.register(name)) | self.read(wire.register(name) + 4) << 32

    def post_key(self, slot: int, key: bytes) -> None:
        """Queues the writes that load a key, or with an empty one erase the slot."""
        for address, value in wire.key_writes(slot, key):
            self.post(address, value)

    def load_key(self, slot: int, key: bytes) -> bool:
        """Loads or erases a key, and says whether the device took it."""
        self.post_key(slot, key)
        return self.read(wire.register("KEY_RESULT")) == 0

    def zeroize(self) -> bool:
        """Starts a wipe of the whole core, and says whether the device took the command."""
        self.post(wire.register("KEY_COMMAND"), wire.register("KEY_COMMAND_ZEROIZE_MASK"))
        return self.read(wire.register("KEY_RESULT")) == 0

    def trace(self) -> int:
        """A hash of every ready, valid and last that the RTL has shown, cycle by cycle."""
        return int(self._harness.lockstep_trace(self._handle))

    def state(self) -> bytes:
        """Every register and memory of the RTL, in Verilator's layout and with its pointers."""
        size = c_size_t()
        start = self._harness.lockstep_state(self._handle, ctypes.byref(size))
        return ctypes.string_at(start, size.value)

    def wait_until_ready(self) -> None:
        """Runs until the wipe that follows reset or zeroize is over."""
        while not self.read(wire.register("STATUS")) & wire.register("STATUS_READY_MASK"):
            self.run(16)

    def reset(self, cycles: int = 1) -> None:
        """Resets the device, and drops all that is queued."""
        self._harness.lockstep_reset(self._handle, number(c_uint64, cycles, "cycles"))
        self._collect()
        self._unaccepted.clear()
        self._beats = []
        if self._observer:
            self._observer.on_reset()

    def run(self, cycles: int) -> None:
        """Runs for a number of cycles."""
        self._run(_Until.CYCLES, cycles)

    def drain(self) -> list[Result]:
        """Runs until all that is queued is done, and takes the results."""
        self._run_until(_Until.IDLE)
        return self.take_results()

    def take_results(self) -> list[Result]:
        """The results that have come since they were last taken."""
        results, self._results = self._results, []
        return results

    def _run_until(self, until: int) -> None:
        while self._run(until, _CYCLES_A_CALL) == _Outcome.RUNNING:
            pass

    def _run(self, until: int, cycles: int) -> int:
        limit = number(c_uint64, cycles, "cycles")
        outcome: int = self._harness.lockstep_run(self._handle, c_uint8(until), limit)
        mismatch = self._collect()
        if outcome == _Outcome.MISMATCH:
            raise MismatchError(f"cycle {self.cycle}: {mismatch}")
        if outcome == _Outcome.BROKEN_RULE:
            raise DeviceError(
                f"cycle {self.cycle}: the RTL broke the rule that Verilator has named"
            )
        if outcome == _Outcome.STUCK:
            raise DeviceError(f"cycle {self.cycle}: the RTL and the model have both stopped")
        return outcome

    def _collect(self) -> str:
        progress = _Progress()
        self._harness.lockstep_progress(self._handle, ctypes.byref(progress))
        self.cycle, self.writes_taken = progress.cycle, progress.writes_taken
        self._reads += progress.read_values[: progress.read_count]
        results, offset = [], 0
        for result in progress.results[: progress.result_count]:
            data = ctypes.string_at((progress.result_bytes or 0) + offset, result.size)
            status, user = self._status_name(result.user >> 16), result.user & 0xFFFF
            results.append(Result(data, status, user, result.offered, result.finished))
            offset += result.size
        self._results += results
        try:
            if self._observer:
                self._tell(self._observer, progress.transfers[: progress.transfer_count], results)
        finally:
            self._harness.lockstep_forget(self._handle, c_uint64(offset))
        return str(progress.mismatch.decode())

    def _tell(self, observer: Observer, transfers: list[_Transfer], results: list[Result]) -> None:
        ended = iter(results)
        for transfer in transfers:
            if transfer.kind == _Kind.COMMAND:
                observer.on_command(*self._unaccepted.popleft())
            elif transfer.kind == _Kind.WRITE:
                observer.on_write(transfer.address, transfer.value, transfer.strobes)
            elif transfer.kind == _Kind.READ:
                observer.on_read(transfer.address, transfer.value)
            else:
                self._beats.append(Beat(transfer.keep, transfer.value))
            if transfer.kind == _Kind.LAST_BEAT:
                beats, self._beats = self._beats, []
                observer.on_result(next(ended), beats)
