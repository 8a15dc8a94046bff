"""The components of the tests, chosen by the first argument."""

import sys
import threading

import storm


class Split(storm.BasicBolt):
    def process(self, tup):
        for word in tup.values[0].split():
            storm.emit([word])


class Batch(storm.Bolt):
    def initialize(self, conf, context):
        self.held, self.label = [], conf.get("label")

    def process(self, tup):
        if not tup.is_tick_tuple():
            self.held.append(tup)
            return
        sources = [[t.component, t.stream] for t in self.held]
        storm.emit([self.label, sources], stream="batches", anchors=self.held)
        while self.held:
            storm.ack(self.held.pop(0))

    def cleanup(self):
        print(len(self.held), "left")


class Threaded(storm.Bolt):
    def process(self, tup):
        threading.Timer(0.05, self.finish, [tup]).start()

    def finish(self, tup):
        storm.emit(tup.values, anchors=[tup])
        storm.ack(tup)


class Faulty(storm.Bolt):
    def process(self, tup):
        if tup.values == ["crash"]:
            raise KeyError("the key")
        if tup.values == ["hang"]:
            threading.Event().wait()
        storm.ack(tup)
        storm.ack(tup)


class Once(storm.Spout):
    def nextTuple(self):
        storm.emit(["first"], id=7)
        self.finish()

    def ack(self, id):
        storm.log(f"acked {id!r}")

    def fail(self, id):
        storm.emit(["again"], id=id)


globals()[sys.argv[1]]().run()
