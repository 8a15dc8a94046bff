"""Bolts that pass on each word, once they have suffered it.

Usage: bolt.py CLASS [MISHAP of initialize [MISHAP of a successor's]]
"""

import sys
import time

import storm
from mishaps import first_time, suffer


class Echo(storm.Bolt):
    def initialize(self, conf, context):
        self.held = []
        first, later = (sys.argv[2:] + ["", ""])[:2]
        suffer(first if first_time("start") else later)

    def process(self, tup):
        suffer(tup.values[0])
        storm.emit(tup.values, anchors=[tup])
        storm.ack(tup)


class Basic(storm.BasicBolt):
    def process(self, tup):
        suffer(tup.values[0])
        storm.emit(tup.values)


class EmitsFirst(Echo):
    def process(self, tup):
        storm.emit(tup.values, anchors=[tup])
        suffer(tup.values[0])
        storm.ack(tup)


class AcksFirst(Echo):
    def process(self, tup):
        storm.ack(tup)
        for part in "123":
            time.sleep(0.1)
            assert storm.emit([tup.values[0] + part])


class NeverAcks(Echo):
    def process(self, tup):
        suffer(tup.values[0])
        storm.emit(tup.values)


class Forgetful(Echo):
    def process(self, tup):
        if tup.values != ["forget"]:
            super().process(tup)


class Outage(Echo):
    def process(self, tup):
        self.held.append(tup)
        if len(self.held) <= 5:
            storm.fail(tup)
        else:
            super().process(tup)


class Batches(Echo):
    def process(self, tup):
        if tup.stream == "__tick":
            self.flush()
        else:
            self.held.append(tup)

    def flush(self):
        while self.held:
            Echo.process(self, self.held.pop(0))


class AcksInCleanup(Batches):
    def cleanup(self):
        self.flush()


class Totals(Echo):
    def process(self, tup):
        self.held.append(tup.values[0])
        storm.log("counted " + tup.values[0])
        storm.ack(tup)

    def cleanup(self):
        print(f"total={len(self.held)}")
        suffer(self.held[-1].replace("cleanup:", ""))


class Sloppy(Echo):
    def process(self, tup):
        word = tup.values[0]
        if word == "stream":
            storm.emit(["astray"], stream="defualt")
        elif word == "values":
            storm.emit(["one", "more"])
        elif word == "set":
            storm.emit([{1, 2}])
        super().process(tup)
        if word == "ack":
            storm.ack(tup)
        elif word == "anchor":
            storm.emit(["late"], anchors=[tup])


class Values(Echo):
    """Emits the value of each Python expression."""

    def process(self, tup):
        storm.emit([[eval(tup.values[0])]], anchors=[tup])
        storm.ack(tup)


globals()[sys.argv[1]]().run()
