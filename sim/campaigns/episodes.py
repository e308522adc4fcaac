"""An episode of the soak: a core's random life from power-up, which its seed alone decides.

Each stint loads keys, and runs traffic whose results `cryptography` has given. Then it runs that
traffic again amid damaged commands, key rewrites and stray register accesses. It ends in zeroize,
or in a reset under load. The cycle model judges each cycle, and the scoreboard each result.
"""

import random
from collections import Counter
from dataclasses import replace

import stream_cases
from mixed_traffic import damaged_command, damaged_packet, flagged, key_pairs, mixed
from scoreboard import Scoreboard

from aescomb.sim.lockstep import Lockstep, Pace
from aescomb.sim.wire import register

STINTS, STORMS = 2, 3


def some_pace(rng):
    idles = [rng.choice([0, 0, 0, 10, 30, 60]) for _ in range(4)]
    limit = rng.choice([0] * 12 + [2, 8])
    return Pace(*idles, rng.choice([1, 4, 40, 200]), limit, rng.random() < 0.15)


def relabelled(rng, build, cases, key_count):
    """The commands with their slots and contexts spread over all that the build has."""
    slots = dict(enumerate(rng.sample(range(build["KeySlots"]), key_count)))
    shift = rng.randrange(build["Contexts"])

    def moved(command):
        stays = command.mode == "wcfb" or command.context >= build["Contexts"]
        return replace(
            command,
            key_slot=slots.get(command.key_slot, command.key_slot),
            key2_slot=slots.get(command.key2_slot, command.key2_slot),
            context=command.context if stays else (command.context + shift) % build["Contexts"],
        )

    return list(slots.values()), [(moved(case.command), case.packet) for case in cases]


class Episode:
    def __init__(self, sim, rng, blocks):
        self.sim, self.rng, self.blocks = sim, rng, blocks
        self.tally = Counter()
        self.scoreboard = Scoreboard(sim.parameters)
        sim.observe(self.scoreboard)

    def stint(self):
        sim, rng = self.sim, self.rng
        keys = key_pairs(rng, sim.parameters)
        cases = flagged(rng, sim.parameters, keys, mixed(rng, sim.parameters, keys, self.blocks))
        sim.pace(some_pace(rng))
        self.load(range(len(keys)), keys)
        self.count(stream_cases.play(sim, cases))

        slots, work = relabelled(rng, sim.parameters, cases, len(keys))
        for _ in range(STORMS):
            self.load(slots, keys if rng.random() < 0.8 else keys[:1] * len(keys))
            self.storm(work, slots)
            self.count(sim.drain())
            self.scoreboard.check_idle()
        if rng.random() < 0.4:
            assert sim.zeroize()
            self.tally["zeroizes"] += 1
        else:
            self.load(slots, keys)
            self.storm(work, slots)
            sim.reset(rng.choice([1, 1, 3]))
            self.count(sim.take_results())
            self.tally["resets"] += 1

    def load(self, slots, keys):
        for slot, key in zip(slots, keys, strict=True):
            assert self.sim.load_key(slot, key)

    def storm(self, work, slots):
        """Leaves the core in mid-work."""
        sim, rng = self.sim, self.rng
        damage = rng.choice([0.02, 0.1, 0.4])
        for command, packet in work:
            sim.send_packet(
                damaged_command(rng, command) if rng.random() < damage else command,
                damaged_packet(rng, packet, sim.beat) if rng.random() < damage else packet,
            )
        if rng.random() < 0.3:  # long enough to fill the buffers
            sim.pace(rng.choice([Pace(sink_idle=100), Pace(sink_holds_last=True)]))
            sim.run(self.blocks)
        for _ in range(rng.randint(1, 12)):
            sim.pace(some_pace(rng))
            self.meddle(slots)
            sim.run(rng.randrange(self.blocks // 8))

    def meddle(self, slots):
        sim, rng = self.sim, self.rng
        slot = rng.choice([*slots, rng.randrange(sim.parameters["KeySlots"]), rng.getrandbits(8)])
        sim.post_key(slot, rng.randbytes(rng.choice([0, 16, 16, 16, 24, 32])))
        sim.post(register("KEY_RESULT"))
        self.tally["key commands"] += 1
        for _ in range(8):
            sim.post(rng.getrandbits(rng.choice([7, 7, 8])))
        address = rng.choice([register("COUNTING"), register("KEY_COMMAND"), rng.getrandbits(8)])
        sim.post(address, rng.getrandbits(32), rng.getrandbits(4))
        sim.post(register("KEY_RESULT"))

    def count(self, results):
        self.tally["commands"] += len(results)
        self.tally["failed commands"] += sum(result.status != "OK" for result in results)
        self.tally["blocks"] += sum(-(-len(result.data) // 16) for result in results)


def play(sim, seed, blocks):
    """Runs an episode on a core that has just started, and counts what happened in it."""
    episode = Episode(sim, random.Random(seed), blocks)
    for _ in range(STINTS):
        episode.stint()
    return episode.tally + Counter(cycles=sim.cycle, judged=episode.scoreboard.judged)


def run(build, seed, blocks=None):
    """`blocks` sizes each round of traffic. By default the seed does, up to twice any buffer."""
    with Lockstep(build, seed % 2**32) as sim:
        return play(sim, seed, blocks or random.Random(seed).choice([500, 2000, 6000, 16000]))
