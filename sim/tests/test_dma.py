"""aescomb_dma: all of memory against `cryptography`, and its core against the cycle model."""

import contextlib
import itertools
import random
from dataclasses import replace

import dma_episodes
import mode_bytes
import pytest
from dma_traffic import CRAMPED, FAULTS, MEMORY_PACES, add_traffic, start
from harness import parameters
from leftovers import differences

from aescomb.errors import UsageError
from aescomb.sim import cosim, dma, wire
from aescomb.sim.dma import register
from aescomb.sim.wire import Command, Flag
from aescomb.toolchain import configs

KEYS = [bytes([n] * 16) for n in range(1, 5)]
HOLDS = 16 * (CRAMPED["StreamBlocks"] - 8)


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture
def host(rng):
    with start(CRAMPED, rng, KEYS, size=1 << 22) as started:
        yield started


def message(host, mode="ctr", length=100, **options):
    command = Command(mode, length, iv=host.rng.randbytes(16))
    return host.add(command, host.rng.randbytes(length), **options)


def sealed(host, mode, length, flags=Flag.NONE, forged=False, **options):
    nonce, aad = host.rng.randbytes(12), host.rng.randbytes(21)
    text, tag = getattr(mode_bytes, mode)(KEYS[0], nonce, aad, host.rng.randbytes(length), 16)
    command = Command(mode, length, Flag.DECRYPT | flags, step=12 | 16 << 8, size=21, iv=nonce)
    return host.add(command, aad, text, bytes([tag[0] ^ forged]) + tag[1:], **options)


def output(host, request):
    return b"".join(host.sim.memory[piece] for piece in request.outputs)


def statuses(requests):
    return [request.status for request in requests]


def test_sp_800_38a_from_a_descriptor_written_by_hand():
    key = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
    with dma.Dma(CRAMPED, size=4096) as sim:
        assert sim.load_key(2, key)
        sim.start(1)
        sim.memory[0x301:0x311] = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a")
        head = "02 00 02 00 10000000 cdab 0000 000000 00 000102030405060708090a0b0c0d0e0f"
        sim.submit(bytes.fromhex(head + "0103000000000000 0f04000000000000") + bytes(16))
        sim.ring()
        sim.run(3000)
        assert sim.memory[0x40:0x44] == bytes.fromhex("cdab 00 01")
        assert sim.memory[0x40E:0x420].hex() == "007649abac8119b246cee98e9b12e9197d00"


def test_every_alignment_of_source_and_destination(host):
    requests = [
        message(host, length=length, lanes={"source": source, "destination": destination})
        for source, destination in itertools.product(range(16), repeat=2)
        for length in (1, 16, 17 + (source + 7 * destination) % 160)
    ]
    host.run(cycles=200)
    assert set(statuses(requests)) == {"OK"}


@pytest.mark.parametrize("pace", MEMORY_PACES)
def test_every_mode_amid_faults(host, pace):
    host.sim.bus.pace = MEMORY_PACES[pace]
    host.rng.seed(pace)
    requests = add_traffic(host, KEYS, 2500, 0.3)
    host.run()
    good = {request.command.mode for request in requests if request.status == "OK"}
    assert {"cbc", "cmac", "ccm", "gcm", "xts", "wcfb"} <= good
    assert len(set(statuses(requests))) >= 8


@pytest.mark.parametrize("seed", range(2))
def test_restarts_and_resets_under_load_leave_the_bus_legal(seed):
    assert dma_episodes.run(CRAMPED, seed, blocks=500)["commands"] > 100


@pytest.mark.parametrize(
    ("buffer", "kind"), [(buffer, kind) for buffer in FAULTS for kind in FAULTS[buffer]]
)
def test_a_fault_fails_its_request_alone_and_is_named(host, buffer, kind):
    command = Command("gcm", 700, step=12 | 16 << 8, size=40, iv=bytes(12))
    requests = [message(host), host.add(command, bytes(740), fault=(buffer, kind)), message(host)]
    host.run()
    side = "SOURCE" if buffer in ("source", "header") else "DESTINATION"
    named = {"failed write": "WRITE_ERROR", "failed access": "WRITE_ERROR"}
    status = named.get(kind, "READ_ERROR" if "failed" in kind else f"BAD_{side}")
    assert statuses(requests) == ["OK", status, "OK"]


def test_streams_are_given_back_by_chains_that_fail(host):
    faults = [("source", "failed read"), ("destination", "failed write"), ("source", "short list")]
    failed = [message(host, "cbc", 640, fault=fault) for fault in 3 * faults]
    good = [message(host, "ofb", 641, lists=["source", "destination"]) for _ in range(7)]
    host.run()
    assert "OK" not in statuses(failed)
    assert set(statuses(good)) == {"OK"}


def test_a_long_chain_of_a_bad_length_changes_nothing(host):
    request = message(host, "cbc", 1001, in_place=True)
    before = output(host, request)
    host.run()
    assert (request.status, output(host, request)) == ("BAD_LENGTH", before)


def test_a_descriptor_cannot_reach_the_engines_contexts(host):
    chain = message(host, "cbc", 6400)
    thieves = [
        host.add(Command("cbc", 16, Flag.RESUME, context=context), bytes(16))
        for context in range(host.host_contexts, CRAMPED["Contexts"])
    ]
    host.run()
    assert statuses([chain, *thieves]) == ["OK"] + 3 * ["BAD_CONTEXT"]


def test_a_descriptor_that_cannot_be_read_gives_its_number(host):
    sim = host.sim
    first, lost, last = (message(host) for _ in range(3))
    sim.faults[sim.descriptor_offset(1) // dma.LINE] = dma.READ_FAILS
    host.submit()
    host.flying[1], lost.statuses = host.flying.pop(lost.command.user), {"DESCRIPTOR_ERROR"}
    host.run()
    assert statuses([first, lost, last]) == ["OK", "DESCRIPTOR_ERROR", "OK"]


def test_a_completion_that_cannot_be_written_is_flagged(host):
    sim, lost = host.sim, register("STATUS_LOST_COMPLETION_MASK")
    sim.faults[sim.completion_offset(0) // dma.LINE] = dma.WRITE_FAILS
    message(host)
    host.submit()
    assert not sim.read(register("STATUS")) & lost
    sim.run(1000)
    assert sim.read(register("STATUS")) & lost


@pytest.mark.parametrize("field", ["source", "destination"])
@pytest.mark.parametrize("start_from_top", [100, -(2**50)], ids=["runs over", "lies beyond"])
def test_no_address_wraps_round(field, start_from_top):
    top = 2 ** CRAMPED["AddressBits"]
    with dma.Dma(CRAMPED, size=8192, base=top - 8192) as sim:
        assert sim.load_key(0, KEYS[0])
        sim.start(2)
        addresses = {"source": top - 4096, "destination": top - 4096, field: top - start_from_top}
        sim.submit(dma.descriptor(Command("ctr", 101), **addresses))
        sim.ring()
        sim.run(3000)
        assert (sim.reap(), sim.bus.strays) == ([(0, f"BAD_{field.upper()}")], 0)


def test_reading_stops_at_a_bus_error(host):
    sim = host.sim
    sim.submit(dma.descriptor(Command("cmac", 2**32 - 1, Flag.SAVE), source=0))
    sim.submit(dma.descriptor(Command("ctr", 2**32 - 1), source=0))
    sim.ring()
    sim.run(2000)
    assert [completion.status for completion in sim.reap()] == 2 * ["READ_ERROR"]


@pytest.mark.parametrize("mode", ["ccm", "gcm"])
def test_no_byte_of_a_forgery_is_ever_written(host, mode):
    forged = sealed(host, mode, 3000, forged=True, in_place=True)
    too_long = sealed(host, mode, HOLDS + 16)
    before = bytes(host.sim.memory[host.first :])
    host.submit()
    while host.flying:
        host.sim.run(8)
        host.reap()
        assert output(host, forged) == before[forged.outputs[0].start - host.first :][:3000]
    host.check_memory()
    assert statuses([forged, too_long]) == ["BAD_TAG", "BAD_LENGTH"]


@pytest.mark.parametrize("mode", ["ccm", "gcm"])
@pytest.mark.parametrize("lists", [[], ["destination"]])
def test_a_forgery_that_was_streamed_is_zeros_at_its_completion(host, mode, lists):
    host.sim.bus.pace = MEMORY_PACES["out of order"]
    requests = [
        sealed(host, mode, 2 * HOLDS + 5, Flag.UNVERIFIED, forged, lists=lists)
        for forged in (False, True, False)
    ]
    host.run()
    assert statuses(requests) == ["OK", "BAD_TAG", "OK"]
    assert not any(output(host, requests[1]))


def test_a_full_ring_of_completions_is_never_overwritten(rng):
    with start(CRAMPED, rng, KEYS, entries=4) as host:
        sim = host.sim
        for _ in range(8):
            message(host)
        host.submit()
        sim.run(2000)
        assert host.reap() == 4
        sim.ring = lambda: sim.post(register("DOORBELL"), 8 | 1 << 16)  # it owns up to only one
        host.submit()
        sim.run(2000)
        assert host.reap() == 1
        del sim.ring
        host.run()


@pytest.mark.long
def test_the_counts_wrap_round():
    with dma.Dma(CRAMPED, size=2**21) as sim:
        sim.start(2**14)
        sim.bus.pace = MEMORY_PACES["instant"]
        users = []
        while len(users) < 2**16 + 100:
            while sim.in_flight < 5000:
                sim.submit(dma.descriptor(Command(0, user=sim.submitted % 2**16)))
            sim.ring()
            sim.run(20_000)
            users += [completion.user for completion in sim.reap()]
        assert users == [number % 2**16 for number in range(len(users))]


def completes(host, count):
    """Has `count` more requests end, and gives the interrupt. They are not reaped."""
    for _ in range(count):
        message(host)
    host.submit()
    host.sim.run(600)
    return host.sim.bus.interrupt


def test_the_interrupt_waits_for_its_count_and_falls_when_they_are_reaped(host):
    assert not completes(host, 2)
    host.sim.post(register("INTERRUPT"), 4)
    assert [completes(host, 1), completes(host, 1)] == [False, True]
    assert host.sim.read(register("STATUS")) & register("STATUS_INTERRUPT_MASK")
    assert host.reap() == 4
    assert not completes(host, 3)


def test_the_interrupt_also_comes_when_idle(host):
    host.sim.post(register("INTERRUPT"), 100 | register("INTERRUPT_WHEN_IDLE_MASK"))
    assert not completes(host, 0)
    message(host, "cbc", 1600)
    assert not completes(host, 1)
    host.sim.run(10_000)
    assert host.sim.bus.interrupt


def test_the_interrupt_also_comes_after_its_delay(host):
    sim = host.sim
    sim.post(register("INTERRUPT_DELAY"), 5000)
    sim.post(register("INTERRUPT"), 100)
    assert not completes(host, 1)
    sim.run(sim.bus.written + 5000 - sim.cycle)
    assert not sim.bus.interrupt
    sim.run(10)
    assert sim.bus.interrupt


@pytest.mark.parametrize("mode", ["cmac", "ctr"])
def test_progress_counts_the_cycles_that_move_a_beat(host, mode):
    """The driver takes a count that stands still for a hung engine."""
    message(host, mode, 16 * 500)
    host.run()
    beats, completed = divmod(host.sim.read(register("PROGRESS")), 2**16)
    assert completed == 1
    # The descriptor, misalignment and segments add some. Only ctr writes as much as it reads.
    assert 500 < beats < (800 if mode == "cmac" else 1500)


@pytest.mark.parametrize("how", ["zeroize", "restart", "reset"])
def test_the_engine_is_not_ready_until_its_wipe_has_ended(host, how):
    getattr(host.sim, how)()
    began = host.sim.cycle
    while not host.sim.read(register("STATUS")) & register("STATUS_READY_MASK"):
        assert host.sim.cycle < began + 10_000
    assert host.sim.cycle > began + 256  # the margins of any wipe


def test_the_rings_cannot_be_moved_while_they_are_in_use(host):
    for name in ("DESCRIPTORS_LOW", "DESCRIPTORS_HIGH", "COMPLETIONS_LOW", "RINGS"):
        host.sim.post(register(name), 0)
    request = message(host)
    host.run()
    assert request.status == "OK"


def test_zeroize_is_refused_until_all_work_has_ended_and_keeps_the_rings(host):
    sim = host.sim
    sim.bus.pace = dma.MemoryPace(2000, 0, 0, 1)  # so the core is empty most of the time
    request = message(host)
    host.submit()
    while not host.reap():
        assert not sim.zeroize() or sim.memory[sim.completion_offset(0) + 3]
        sim.run(20)
    assert request.status == "OK"
    assert sim.zeroize()
    assert not sim.read(wire.register("STATUS")) & wire.register("STATUS_READY_MASK")
    request = message(host)
    request.statuses = {"BAD_KEY"}
    host.run()


def with_secrets(stack, fault=("", "")):
    """Two hosts whose requests differ in nothing but keys, IVs and data, and how the two differ."""
    hosts = [stack.enter_context(start(CRAMPED, random.Random(1), KEYS)) for _ in range(2)]
    pointers = differences([host.sim for host in hosts])
    for seed, host in enumerate(hosts):
        secrets = random.Random(seed)
        for mode, length in itertools.product(["cbc", "ctr", "cmac"], [0, 48, 1600]):
            for key in b"", secrets.randbytes(16):
                flags = wire.key_size_flag(key) if key else 0
                command = Command(mode, length, flags, iv=secrets.randbytes(16))
                host.add(command, key, secrets.randbytes(length), fault=fault)
    return hosts, pointers


@pytest.mark.parametrize("how", ["zeroize", "restart", "reset"])
def test_engines_that_had_different_secrets_end_in_the_same_state(how):
    with contextlib.ExitStack() as stack:
        hosts, pointers = with_secrets(stack)
        sims = [host.sim for host in hosts]
        for host in hosts:
            host.run() if how == "zeroize" else (host.submit(), host.sim.run(1500))
        assert len(differences(sims) - pointers) > 500
        assert sims[0].cycle == sims[1].cycle
        for sim in sims:
            getattr(sim, how)()
            sim.wait_until_ready()
        assert not differences(sims) - pointers


@pytest.mark.parametrize("fault", [("", ""), ("source", "failed read")])
def test_no_copy_stays_of_a_key_that_came_with_its_command(host, fault):
    key = host.rng.randbytes(16)
    for length in (300, 0):
        command = Command("ctr", length, wire.key_size_flag(key))
        host.add(command, key, bytes(length), fault=fault, lanes={"header": 0})
    host.submit()
    seen = False
    while host.flying:
        host.sim.run(4)
        seen |= key in host.sim.state()
        host.reap()
    host.sim.run(100)
    state = host.sim.state()
    assert seen
    # The realigner has a RAM for each byte lane, so there a key's bytes lie 16 apart.
    assert all(key[:8] not in view for view in (state, *(state[i::16] for i in range(16))))


def test_two_lanes():
    assert dma_episodes.run(parameters("xts2"), 1, blocks=1000)["blocks"] > 1000


@pytest.mark.parametrize(
    ("config", "work", "least"),
    [
        ("comb128", {"mode": "cbc", "messages": 2000}, 0.85),
        ("comb128", {"mode": "cbc", "workload": 9008, "messages": 500}, 0.90),
        ("xts2", {"mode": "xts", "workload": 4096, "messages": 440}, 1.93),
        pytest.param("gcm128", {"mode": "gcm", "messages": 2000}, 0.85, marks=pytest.mark.long),
    ],
)
def test_rates(config, work, least):
    report = cosim.measure(config=config, keys=64, dma=True, **work)
    assert report.mismatches == 0
    assert report.blocks_per_cycle >= least


def test_cosim_notices_a_byte_that_is_written_astray(monkeypatch):
    real = dma.descriptor

    def shifted(command, lists, **addresses):
        return real(command, lists, **addresses | {"destination": addresses["destination"] + 1})

    monkeypatch.setattr(dma, "descriptor", shifted)
    assert cosim.measure("cbc", config="comb128", messages=5, dma=True).mismatches == 1


@pytest.mark.parametrize("mode", ["cmac", "ccm", "gcm", "ecb", "tofb-xe", "wcfb"])
def test_cosim_runs_each_kind_of_mode(mode):
    cramped = replace(configs.load("all"), top="dma", parameters=CRAMPED)
    report = cosim.measure(mode, 512, config=cramped, messages=20, dma=True)
    assert (report.mismatches, report.blocks) == (0, 20 * 32)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"packets": True}, "choose one"),
        ({"contexts": 4}, "cuts long messages itself"),
        ({"settings": ["Requests=100"]}, "Requests must be a power of two"),
        ({"settings": ["BurstBeats=256"]}, "BufferBeats must be"),
    ],
)
def test_cosim_refuses(options, words):
    with pytest.raises(UsageError, match=words):
        cosim.measure("cbc", config="comb128", dma=True, **options)
