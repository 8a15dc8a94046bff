"""Components for pystorm. The first argument picks one."""

import sys
import time

from pystorm import BatchingBolt, Bolt, ReliableSpout, Spout, TicklessBatchingBolt


class Split(Bolt):
    def process(self, tup):
        for word in tup.values.value.split():
            self.emit([word])


class Repeat(Bolt):
    def process(self, tup):
        self.emit(list(tup.values))


class Ask(Bolt):
    def process(self, tup):
        ids = self.emit([tup.values[0]], need_task_ids=True)
        self.emit([sorted(ids)], stream="other")


class Direct(Bolt):
    def process(self, tup):
        self.emit([tup.values[0]], stream="direct", direct_task=4)


class Refuse(Bolt):
    exit_on_exception = False

    def process(self, tup):
        if tup.values[0] == "no":
            raise ValueError("refused")


class Describe(Bolt):
    def process(self, tup):
        self.log("described", level="warn")
        known = [self.storm_conf["greeting"], self.component_name]
        self.emit([[*known, tup.component, tup.stream, tup.task]])


class Batches:
    """Emits each word of a batch, anchored to all the inputs of the same word."""

    secs_between_batches = 0.3

    def group_key(self, tup):
        return tup.values[0]

    def process_batch(self, key, tups):
        for _ in tups:
            self.emit([key])


class Batching(Batches, BatchingBolt):
    pass


class Tickless(Batches, TicklessBatchingBolt):
    pass


class Replay(Spout):
    def initialize(self, conf, context):
        self.waiting, self.open = [(0, "a"), ("one", "bad"), (2, "c")], 3

    def next_tuple(self):
        if self.waiting:
            id, word = self.waiting.pop(0)
            ids = self.emit([word], tup_id=id, need_task_ids=True)
            self.emit([sorted(ids)], stream="other")
        elif not self.open:
            sys.exit(0)

    def ack(self, id):
        self.emit([["acked", id]], stream="other")
        self.open -= 1

    def fail(self, id):
        self.emit(["again"], tup_id=id)


class Reliable(ReliableSpout):
    def initialize(self, conf, context):
        self.waiting = ["a", "bad"]

    def next_tuple(self):
        if self.waiting:
            word = self.waiting.pop()
            self.emit([word], tup_id=word)
        elif not self.unacked_tuples:
            sys.exit(0)


class Consumer(Spout):
    def next_tuple(self):
        for n in range(3000):
            self.emit([n], tup_id=n)
        time.sleep(600)


globals()[sys.argv[1]]().run()
