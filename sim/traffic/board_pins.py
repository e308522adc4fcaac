"""The Verilated ULX3S top, driven at its serial pins. Its clock runs only inside these calls."""

import ctypes
from ctypes import c_size_t, c_uint64, c_void_p

from aescomb.hardware import bitstream
from aescomb.sim import verilate
from aescomb.toolchain import configs

CYCLES_A_BIT = 5  # the fewest that the UART takes
CYCLES_A_MILLISECOND = 32  # of a silence


def build(changes):
    sim = configs.source_root() / "sim"
    sources = [*bitstream.sources(), sim / "board.cpp", sim / "zeroed_state.cpp"]
    baud = bitstream.CLOCK_MHZ * 10**6 // CYCLES_A_BIT
    quick = {"Baud": baud, "MillisecondCycles": CYCLES_A_MILLISECOND}
    return verilate.build(bitstream.TOP, quick | changes, sources)


class Pins:
    """A board that has just left reset. But for `changes`, its core is the bitstream's."""

    def __init__(self, changes=None, seed=1):
        self._harness = ctypes.CDLL(str(build(changes or {})))
        self._harness.aescomb_board_open.restype = c_void_p
        self._harness.aescomb_board_cycles.restype = c_uint64
        self._harness.aescomb_board_run.restype = c_size_t
        self._harness.aescomb_board_state.restype = c_size_t
        self._board = c_void_p(self._harness.aescomb_board_open(CYCLES_A_BIT, seed))

    def close(self):
        self._harness.aescomb_board_close(self._board)

    def press_reset(self):
        self._harness.aescomb_board_press_reset(self._board)

    def stay_silent(self, milliseconds):
        self._harness.aescomb_board_stay_silent(self._board, milliseconds * CYCLES_A_MILLISECOND)

    def exchange(self, line):
        """Sends bytes, and gives those that come back until a frame ends or none can be coming."""
        heard = c_void_p()
        size = c_size_t(len(line))
        count = self._harness.aescomb_board_run(self._board, line, size, ctypes.byref(heard))
        return ctypes.string_at(heard, count)

    def cycles(self):
        return self._harness.aescomb_board_cycles(self._board)

    def holds_any_of(self, secret):
        """Whether any six bytes in a row of `secret` are in some register or memory."""
        start = c_void_p()
        size = self._harness.aescomb_board_state(self._board, ctypes.byref(start))
        state = ctypes.string_at(start, size)
        return any(secret[at : at + 6] in state for at in range(len(secret) - 5))
