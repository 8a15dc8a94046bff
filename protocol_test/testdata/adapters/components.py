"""Components that use only Apache's API. The first argument picks one."""

import os
import sys
import time

import storm


class Whose(storm.BasicBolt):
    def process(self, tup):
        storm.emit(["ours" if hasattr(storm, "finish") else "apache"])


class Split(storm.BasicBolt):
    def process(self, tup):
        for word in tup.values[0].split():
            storm.emit([word])


class Repeat(storm.BasicBolt):
    def process(self, tup):
        storm.emit(tup.values)


class Ask(storm.BasicBolt):
    def process(self, tup):
        storm.emit([sorted(storm.emit(tup.values))], stream="other")


class Direct(storm.Bolt):
    def process(self, tup):
        storm.emitDirect(4, tup.values, "direct", [tup])
        storm.ack(tup)


class Refuse(storm.BasicBolt):
    def process(self, tup):
        if tup.values[0] == "no":
            raise ValueError("refused")


class Pair(storm.Bolt):
    first = None

    def process(self, tup):
        first, self.first = self.first, None if self.first else tup
        if first:
            storm.emit([first.values[0] + tup.values[0]], anchors=[first, tup])
            storm.ack(first)
            storm.ack(tup)


class Tick(storm.Bolt):
    held = None

    def process(self, tup):
        if tup.stream != "__tick":
            self.held = tup
        elif self.held:
            storm.emit(tup.values, anchors=[self.held])
            storm.ack(self.held)
            self.held = None


class Describe(storm.BasicBolt):
    def initialize(self, conf, context):
        self.known = [conf["greeting"], context["componentid"]]

    def process(self, tup):
        storm.logWarn("described")
        storm.emit([[*self.known, tup.component, tup.stream, tup.task]])


class Replay(storm.Spout):
    def initialize(self, conf, context):
        self.waiting, self.open = [(0, "a"), ("one", "bad"), (2, "c")], 3

    def nextTuple(self):
        if self.waiting:
            id, word = self.waiting.pop(0)
            storm.emit([sorted(storm.emit([word], id=id))], stream="other")
        elif not self.open:
            sys.exit(0)

    def ack(self, id):
        storm.emit([["acked", id]], stream="other")
        self.open -= 1

    def fail(self, id):
        storm.emit(["again"], id=id)


class Consumer(storm.Spout):
    def nextTuple(self):
        for n in range(3000):
            storm.emit([n], id=n)
        time.sleep(600)


class Lines(storm.Spout):
    sent = acked = 0

    def nextTuple(self):
        if self.sent < 800:
            self.sent += 1
            storm.emit(["é py"], id=self.sent)

    def ack(self, id):
        self.acked += 1
        if self.acked == 800:
            open(os.environ["RESULTS"] + "/py", "w").close()


class Record(storm.BasicBolt):
    def initialize(self, conf, context):
        self.file = open(os.environ["RESULTS"] + "/tuples", "wb", buffering=0)

    def process(self, tup):
        print("a print does no harm")
        self.file.write(f"{tup.values[0]}\n".encode())


globals()[sys.argv[1]]().run()
