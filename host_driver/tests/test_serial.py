"""The serial transport, through a pseudo-terminal, against the RTL of the board."""

import json
import os
import random
import signal
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from oracle import assert_cases, cases_of, encrypted, random_job
from simulated_board import Board

import aescomb
from aescomb import Device, DeviceError, Job, UsageError
from aescomb.sim.wire import register

KEY = bytes(range(16))
IV = bytes(16)
JOB = Job("encrypt", "ctr", KEY, bytes(40), IV)
LONG_JOB = JOB._replace(data=bytes(1 << 20))
PATIENT = {"timeout": 60}  # the board is simulated, on a machine that may be busy
OPEN, WRITE, STREAM, WATCH = 1, 3, 4, 5
SILENCE_MS = 4096
SECRET_KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")


@pytest.fixture
def board():
    board = Board()
    yield board
    board.unplug()


def assert_works(backend):
    assert_cases([(JOB, encrypted(JOB))], backend)


def ends_with_zeroize(board):
    last_write = [call for call in board.calls() if call[0] == WRITE][-1]
    zeroize = (register("KEY_COMMAND"), register("KEY_COMMAND_ZEROIZE_MASK"))
    return struct.unpack("<3xBI", last_write) == zeroize


@pytest.mark.long
def test_every_mode_on_a_line_that_drops_and_damages_bytes(board):
    rng = random.Random(21)
    board.noise = 0.001
    with Device.serial(board.port, **PATIENT) as device:
        jobs = [
            random_job(rng, mode, rng.randrange(200), KEY + KEY[::-1] * ("tofb" in mode))
            for mode in device.info.modes
        ]
        assert len(jobs) == 9
        assert_cases(cases_of([*jobs, random_job(rng, "cbc", 1600, KEY)]), device)
    assert min(board.spoiled.values()) >= 5


@pytest.mark.long
def test_the_reset_button_in_mid_job(board):
    with Device.serial(board.port, **PATIENT) as device:
        board.reset_after_bytes = len(board.sent_by_host) + 800
        with pytest.raises(DeviceError, match="was reset"):
            aescomb.batch([LONG_JOB], backend=device)
        assert_works(device)


def test_a_board_that_falls_silent_and_comes_back(board):
    with Device.serial(board.port, timeout=2) as device:
        board.silent_after_bytes = 0
        with pytest.raises(DeviceError, match="stopped answering"):
            assert_works(device)
        board.silent_after_bytes = None
        assert_works(device)


def test_a_cable_that_is_pulled_in_mid_job_and_put_back(board, tmp_path):
    port = tmp_path / "port"
    port.symlink_to(board.port)
    backend = f"serial:{port}@115200"
    assert_works(backend)
    threading.Timer(0.2, board.unplug).start()
    with pytest.raises(DeviceError, match="gone"):
        aescomb.batch([LONG_JOB], backend=backend)
    with pytest.raises(DeviceError, match="cannot open"):
        assert_works(backend)
    again = Board()
    try:
        port.unlink()
        port.symlink_to(again.port)
        assert_works(backend)
    finally:
        aescomb._device.close_shared_devices()
        again.unplug()


def test_ports_that_cannot_be_opened(board, tmp_path):
    (tmp_path / "file").touch()
    for port, options, cause in [
        (tmp_path / "absent", {}, "No such file"),
        (tmp_path / "file", {}, "not a serial port"),
        (board.port, {"baud": 12345}, "baud rate"),
    ]:
        with pytest.raises(DeviceError, match=cause):
            Device.serial(port, **options)
    for name, value in [
        ("timeout", 0),
        ("timeout", 2**32 + 5),
        ("baud", 2**32 + 9600),
        ("baud", 0),
    ]:
        with pytest.raises(UsageError, match=name):
            Device.serial(board.port, **{name: value})
    with Device.serial(board.port, **PATIENT), pytest.raises(DeviceError, match="in use"):
        Device.serial(board.port)
    board.silent_after_bytes = 0
    with pytest.raises(DeviceError, match=r"no aescomb core .* at 3000000 baud"):
        Device.serial(board.port, timeout=0.1)


def test_the_command_line_uses_a_board_and_wipes_it(cli, board):
    backend = ["--backend", f"serial:{board.port}"]
    assert json.loads(cli("info", "--json", *backend).stdout)["max_key_bits"] == 128
    options = [*backend, "--mode", "ctr", "--iv", IV, "-", "-"]
    assert cli("encrypt", "--key", KEY, *options, stdin=JOB.data).stdout == encrypted(JOB)
    assert ends_with_zeroize(board)
    assert "key size" in cli("encrypt", "--key", KEY * 2, *options, status=2).error


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_does_not_leave_the_key_in_the_board(command, board, number):
    Path("in").write_bytes(LONG_JOB.data)
    line = [command, "encrypt", "--backend", f"serial:{board.port}", "--mode", "ctr"]
    line += ["--key", KEY.hex(), "--iv", IV.hex(), "in", "out"]
    with subprocess.Popen(
        line, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and max(map(len, board.sent_by_host.split(b"\0"))) < 200:
            time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode == -number
    assert ends_with_zeroize(board)
    assert not Path("out").exists()


def test_a_new_board_holds_nothing_of_the_heap():
    """Or the tests below would find their own copies. glibc fills new memory with 0x5a here."""
    program = "import board_pins; assert not board_pins.Pins().holds_any_of(6 * b'\\x5a')"
    variables = {"MALLOC_PERTURB_": str(0xA5), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", program], env=os.environ | variables, check=True)


def test_zeroize_leaves_no_plaintext_in_the_link(board):
    plaintext = random.Random(22).randbytes(224)
    job = Job("encrypt", "ctr", SECRET_KEY, plaintext, IV)
    with Device.serial(board.port, **PATIENT) as device:
        assert aescomb.decrypt("ctr", job.key, encrypted(job), iv=IV, backend=device) == plaintext
        assert board.holds_any_of(plaintext)
        device.zeroize()
        assert not board.holds_any_of(plaintext)


@pytest.mark.parametrize("length", [200, 1 << 20], ids=["idle", "in mid-job"])
def test_the_board_wipes_itself_when_its_host_is_killed(board, length):
    text = b"the plaintext that a killed host leaves"
    program = f"""if True:
        import aescomb, sys
        device = aescomb.Device.serial({board.port!r}, timeout=60)
        data = ({text!r} * {length})[:{length}]
        aescomb.encrypt("ofb", {SECRET_KEY!r}, data, iv=bytes(16), backend=device)
        print(flush=True)
        sys.stdin.read()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as host:
        if length == 200:
            host.stdout.readline()
        while host.poll() is None and not board.holds_any_of(text):
            time.sleep(0.05)
        host.kill()
    board.wait_until_quiet()
    board.stay_silent(SILENCE_MS - 1000)  # the last answer has taken some of it
    assert board.holds_any_of(text)
    board.stay_silent(1100)
    assert not board.holds_any_of(text)
    assert not board.holds_any_of(SECRET_KEY)


def test_an_idle_host_finds_its_keys_and_counters_after_the_wipe(board):
    job = Job("encrypt", "tofb-xe", SECRET_KEY + KEY, bytes(40), IV)  # whose keys take slots
    with Device.serial(board.port, **PATIENT) as device:
        for next_call in (device.counters, device.erase_keys, device.zeroize, lambda: None):
            assert_cases([(job, encrypted(job))], device)
            assert board.holds_any_of(SECRET_KEY)
            board.stay_silent(SILENCE_MS + 200)
            assert not board.holds_any_of(SECRET_KEY)
            next_call()
        assert_cases([(job, encrypted(job))], device)
        assert device.counters().blocks == 5 * 3


@pytest.mark.long
def test_a_host_that_is_stopped_in_mid_job_starts_it_again(board):
    job = Job("encrypt", "ofb", KEY, random.Random(23).randbytes(1700), IV)
    data = bytearray(job.data)
    with Device.serial(board.port, **PATIENT) as device:
        start = len(board.sent_by_host)
        board.pauses = {start + 1800 * n: SILENCE_MS + 200 for n in (1, 2, 3)}
        aescomb.run_into(job._replace(data=data), data, backend=device)
    assert data == encrypted(job)
    # The third pause was no longer a silence.
    assert [call[3] for call in board.calls() if call[0] == WATCH] == [12, 12, 13]


@pytest.mark.parametrize("ending", ["close", "zeroize", "job"])
def test_a_silent_board_is_waited_for_once(board, ending):
    with Device.serial(board.port, timeout=2) as device:
        board.silent_after_bytes = since = len(board.sent_by_host)
        if ending != "close":
            with pytest.raises(DeviceError, match="stopped answering"):
                device.zeroize() if ending == "zeroize" else assert_works(device)
    board.wait_until_quiet()
    _, parting = board.calls(since)
    assert parting[0] == OPEN


def test_a_command_waits_once_for_a_silent_board(cli, board):
    board.silent_after_bytes = 3000
    options = ["--backend", f"serial:{board.port}", "--mode", "ctr", "--key", KEY, "--iv", IV]
    failure = cli("encrypt", *options, "-", "-", stdin=LONG_JOB.data, status=1)
    assert "stopped answering" in failure.error
    board.wait_until_quiet()
    ops = [call[0] for call in board.calls()]
    assert (ops[-2:], ops.count(OPEN)) == ([STREAM, OPEN], 2)


def test_the_port_does_not_take_the_place_of_a_closed_standard_stream(board):
    program = f"""if True:
        import aescomb, os
        os.closerange(0, 3)
        with aescomb.Device.serial({board.port!r}, timeout=60):
            lowest_free = [os.open(os.devnull, os.O_RDWR) for _ in range(3)]
        os._exit(lowest_free != [0, 1, 2])"""
    subprocess.run([sys.executable, "-c", program], check=True)
