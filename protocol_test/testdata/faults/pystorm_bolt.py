"""Bolts on pystorm that pass on each word, once they have suffered it."""

import atexit
import sys

import pystorm
from mishaps import suffer


class Echo(pystorm.Bolt):
    def initialize(self, conf, context):
        suffer("".join(sys.argv[2:]))

    def process(self, tup):
        suffer(tup.values[0])
        self.emit(tup.values)


class Survives(Echo):
    exit_on_exception = False


class SurvivesUnacked(Survives):
    auto_ack = auto_fail = auto_anchor = False


class EmitsASet(pystorm.Bolt):
    def process(self, tup):
        self.emit([{1}] if tup.values[0] == "set" else tup.values)


class Batches(pystorm.BatchingBolt):
    def process_batch(self, key, tups):
        for tup in tups:
            suffer(tup.values[0])
        for tup in tups:
            self.emit(tup.values)


class SlowToDie(Batches):
    def initialize(self, conf, context):
        atexit.register(suffer, "once:sleep")


class Tickless(pystorm.TicklessBatchingBolt):
    secs_between_batches = 0.2
    process_batch = Batches.process_batch


globals()[sys.argv[1]]().run()
