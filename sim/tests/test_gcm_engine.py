"""The GCM engine in lock-step with its model: known answers, its ends, its limits and its keys."""

import itertools
import random
from dataclasses import replace

import episodes
import pytest
from cavp import CAVP, records
from gcm_traffic import TAG_SIZES, field_product, hold_bytes, message, traffic
from harness import PACES, outcomes, parameters, start
from leftovers import differences
from mode_bytes import reference
from stream_cases import Case, play

from aescomb.sim import cosim
from aescomb.sim.lockstep import Pace
from aescomb.sim.wire import Command, Flag, Packet, key_size_flag, register
from aescomb.toolchain import configs

GCM128, GCM256 = parameters("gcm128"), parameters("gcm256")
# It shares the lane and the key port with the stream engine, and its limits are within easy reach.
SHARED = parameters(
    "gcm128",
    Modes=configs.mode_mask(["gcm", "ctr", "ofb"]),
    AnyOrder=1,
    RoundCycles=1,
    KeySlots=6,
    Commands=24,
    Contexts=3,
    StreamBlocks=132,
)
KEY, OTHER_KEY = bytes(range(16)), bytes(range(16, 32))
DECRYPT, OPEN, UNVERIFIED = Flag.DECRYPT, Flag.OPEN_LENGTH, Flag.UNVERIFIED
WAYS = (Flag.NONE, OPEN, DECRYPT, DECRYPT | OPEN, DECRYPT | UNVERIFIED, DECRYPT | OPEN | UNVERIFIED)
both_kinds = pytest.mark.parametrize("build", [GCM128, SHARED], ids=["alone", "shared"])


def noise(size):
    return random.Random(size).randbytes(size)


def with_own_key(case, key):
    head = Packet.of([key])
    if any(case.packet.keeps):
        head = Packet(head.data + case.packet.data, [*head.keeps, *case.packet.keeps])
    command = replace(case.command, flags=case.command.flags | key_size_flag(key), key_slot=255)
    return replace(case, command=command, packet=head)


def cavp_case(record):
    key, iv, aad, text, tag = (bytes.fromhex(record[n]) for n in ("key", "iv", "aad", "ct", "tag"))
    command = Command("gcm", len(text), step=len(iv) | len(tag) << 8, size=len(aad), iv=iv)
    plain = b"" if record["fail"] else bytes.fromhex(record["pt"])
    if record["encrypts"]:
        case = Case(command, Packet.of([aad, plain]), "OK", text + tag)
    else:
        status = "BAD_TAG" if record["fail"] else "OK"
        case = Case(replace(command, flags=DECRYPT), Packet.of([aad, text, tag]), status, plain)
    return with_own_key(case, key)


@pytest.mark.parametrize("every", [15, pytest.param(1, marks=pytest.mark.long)])
def test_cavp_vectors_with_12_byte_nonces(every):
    """Each group of 15 has the same sizes."""
    found = [
        record | {"encrypts": name == "Encrypt"}
        for name in ("Encrypt", "Decrypt")
        for record in records(CAVP / "GCM", f"gcm{name}*.rsp")
        if len(record["iv"]) == 24
    ]
    assert len(found) == 15750
    with start(GCM256) as sim:
        play(sim, list(map(cavp_case, found[::every])))


@both_kinds
@pytest.mark.parametrize("own_key", [False, True])
def test_no_payload_no_associated_data_and_1_and_17_bytes_of_each(build, own_key):
    sizes = (0, 1, 16, 17)
    cases = [
        message(KEY, noise(length), noise(aad), flags)
        for length, aad, flags in itertools.product(sizes, sizes, WAYS)
    ]
    with start(build, [KEY]) as sim:
        play(sim, [with_own_key(case, KEY) if own_key else case for case in cases])


@pytest.mark.parametrize("pace", PACES)
def test_every_count_of_blocks_up_to_three_rounds_of_the_sums(pace):
    cases = [message(KEY, noise(16 * n), noise(16 * aad)) for n in range(25) for aad in (0, 1, 9)]
    with start(GCM128, [KEY]) as sim:
        sim.pace(PACES[pace])
        play(sim, cases)


def test_no_live_sum_is_scrubbed_while_blocks_trickle_in():
    with start(GCM128, [KEY]) as sim:
        sim.pace(Pace(input_idle=93))
        play(sim, [message(KEY, noise(16 * 60), noise(13)) for _ in range(4)])


def test_long_associated_data():
    with start(GCM128, [KEY]) as sim:
        play(sim, [message(KEY, noise(5), noise(size)) for size in (128, 129, 4096, 65537)])


@pytest.mark.parametrize("flags", WAYS[2:])
def test_each_wrong_bit_of_each_size_of_tag_and_the_messages_between(flags):
    cases = [
        message(KEY, noise(20), b"head", flags, tag_size=size, wrong_bit=wrong)
        for size in TAG_SIZES
        for bit in range(8 * size)
        for wrong in (bit, None)
    ]
    with start(GCM128, [KEY]) as sim:
        play(sim, cases)


def test_a_forged_message_ends_in_the_same_cycle_whichever_bit_is_wrong():
    with start(GCM128, [KEY]) as sim:
        cases = [message(KEY, noise(99), flags=DECRYPT, wrong_bit=n) for n in (None, 0, 64, 127)]
        results = [play(sim, [case])[0] for case in cases]
    assert len({result.finished - result.offered for result in results}) == 1


@both_kinds
@pytest.mark.parametrize("flags", [DECRYPT, DECRYPT | OPEN])
def test_the_longest_held_message_and_one_byte_more(build, flags):
    most = hold_bytes(build)
    fits, forged = (message(KEY, noise(most), b"head", flags, wrong_bit=n) for n in (None, 3))
    over = replace(message(KEY, noise(most + 1), flags=flags), status="BAD_LENGTH", data=b"")
    streamed = message(KEY, noise(3 * most), flags=flags | UNVERIFIED)
    with start(build, [KEY]) as sim:
        assert sim.read(register("FEATURES")) >> register("FEATURES_HOLD_BYTES_SHIFT") <= most
        play(sim, [fits, over, fits, forged, streamed, over, fits])


def test_a_tls_record_is_held():
    with start(GCM128) as sim:
        assert sim.read(register("FEATURES")) >> register("FEATURES_HOLD_BYTES_SHIFT") >= 16640


@pytest.mark.parametrize("flags", [DECRYPT, DECRYPT | OPEN])
def test_a_held_message_that_is_cut_short_gives_only_its_status(flags):
    good = message(KEY, noise(100), noise(20), flags)
    beats = range(1, len(good.packet.keeps))
    cuts = [Packet(good.packet.data[: 16 * n], [*good.packet.keeps[: n - 1], 1]) for n in beats]
    with start(GCM128, [KEY]) as sim:
        for packet in cuts:
            sim.send_packet(good.command, packet)
            sim.send_packet(good.command, good.packet)
        assert outcomes(sim.drain()) == [("SHORT_INPUT", b""), ("OK", good.data)] * len(cuts)


@pytest.mark.parametrize("ones", [1, 4, 8, 12, 16])
def test_ctr_carries_through_all_128_bits_and_has_no_contexts(ones):
    iv, data = bytes(16 - ones) + b"\xff" * (ones - 1) + b"\xfe", noise(16 * 260 + 3)
    command = Command("ctr", len(data), iv=iv)
    with start(GCM128, [KEY]) as sim:
        sim.send(command, data)
        sim.send(replace(command, length=16, flags=Flag.SAVE), data[:16])
        expected = [("OK", reference("ctr", KEY, iv, data)), ("BAD_CONTEXT", b"")]
        assert outcomes(sim.drain()) == expected


@both_kinds
def test_a_key_is_rewritten_between_messages_and_at_every_offset_of_another(build):
    rng, running = random.Random(1), message(OTHER_KEY, noise(16 * 200), key_slot=1)
    with start(build, [KEY, OTHER_KEY]) as sim:
        for offset in range(20):
            key = rng.randbytes(16)
            sim.pace(Pace(input_idle=20 * (offset % 3)))
            sim.send_packet(running.command, running.packet)
            sim.run(offset)
            assert sim.load_key(0, key)
            rewritten = message(key, noise(200), b"head")
            sim.send_packet(rewritten.command, rewritten.packet)
            assert outcomes(sim.drain()) == [("OK", running.data), ("OK", rewritten.data)]


@both_kinds
@pytest.mark.parametrize("stalled", [Pace(input_idle=100), Pace(sink_idle=100)])
def test_a_key_loads_while_a_message_is_stalled(build, stalled):
    case = message(KEY, noise(50_000))
    with start(build, [KEY]) as sim:
        sim.send_packet(case.command, case.packet)
        sim.run(100)
        sim.pace(stalled)
        sim.run(2500)
        assert sim.load_key(1, OTHER_KEY)
        sim.pace(Pace())
        assert outcomes(sim.drain()) == [("OK", case.data)]
        play(sim, [message(OTHER_KEY, noise(200), key_slot=1)])


def powers_of(key):
    return list(itertools.accumulate([reference("ecb", key, b"", bytes(16))] * 8, field_product))


@pytest.mark.parametrize("new_key", [b"", OTHER_KEY], ids=["erased", "replaced"])
@both_kinds
def test_the_powers_of_h_go_with_their_key(build, new_key):
    with start(build, [KEY]) as sim:
        if build is SHARED:  # it makes them at their first use, and then gives the lane away
            play(sim, [message(KEY, noise(300))])
            sim.send(Command("ofb", 16, iv=noise(16)), bytes(16))
            sim.drain()
        state = sim.state()
        assert all(power in state for power in powers_of(KEY))
        assert sim.load_key(0, new_key)
        sim.run(16)
        state = sim.state()
        assert not any(power in state for power in powers_of(KEY))


@both_kinds
@pytest.mark.parametrize("fault", ["none", "refused", "cut in the key", "cut after the key"])
def test_the_key_of_a_command_leaves_nothing_behind(build, fault):
    """A forged message gives no result that could tell the two keys apart."""
    with start(build) as ours, start(build) as theirs:
        pointers = differences([ours, theirs])
        for sim, key in ((ours, KEY), (theirs, OTHER_KEY)):
            case = with_own_key(message(KEY, b"", noise(300), DECRYPT, wrong_bit=0), key)
            command = replace(case.command, step=0) if fault == "refused" else case.command
            keeps = {"cut in the key": [0x7FFF], "cut after the key": [0xFFFF] * 12}.get(fault)
            packet = Packet(case.packet.data[: 16 * len(keeps)], keeps) if keeps else case.packet
            sim.send_packet(command, packet)
            sim.run(30)
        assert fault == "refused" or differences([ours, theirs]) - pointers
        for sim in (ours, theirs):
            sim.send(Command("gcm"))  # the bus would go on showing the key
            assert [result.data for result in sim.drain()] == [b"", b""]
            sim.run(300)
        assert not differences([ours, theirs]) - pointers


@pytest.mark.parametrize("pace", PACES)
def test_random_traffic(pace):
    rng = random.Random(pace)
    keys = [rng.randbytes(size) for size in (16, 24, 32)]
    with start(GCM256, keys) as sim:
        sim.pace(PACES[pace])
        play(sim, traffic(rng, GCM256, keys, 200, 600))


@pytest.mark.parametrize("seed", range(2))
def test_an_episode_beside_the_stream_engine(seed):
    assert episodes.run(SHARED, seed, blocks=1000)["judged"] > 0


@pytest.mark.parametrize("decrypt", [False, True])
@pytest.mark.parametrize(
    ("workload", "messages", "least"),
    [("mix", 1000, 0.94), (64, 2000, 0.65), (9008, 60, 0.975), (2**19, 1, 0.99)],
)
def test_rates_in_simulated_cycles(workload, messages, least, decrypt):
    options = {"messages": messages, "keys": 64, "aad": 13, "decrypt": decrypt}
    report = cosim.measure("gcm", workload, config="gcm128", **options)
    assert report.mismatches == 0
    assert report.blocks_per_cycle > least


@pytest.mark.parametrize("decrypt", [False, True])
def test_a_lone_packet_is_answered_in_under_150_cycles(decrypt):
    report = cosim.measure("gcm", 64, config="gcm256", messages=1, aad=13, decrypt=decrypt)
    assert 0 < report.max_latency < 150
