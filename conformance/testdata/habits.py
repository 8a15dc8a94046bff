"""Components as people write them, good and bad: habits.py CLASS"""

import atexit
import os
import sys
import time

import storm

name = sys.argv[1]


class Split(storm.BasicBolt):
    def process(self, tup):
        for word in tup.values[0].split():
            storm.emit([word])


class Polite(Split):
    def initialize(self, conf, context):
        atexit.register(print, "Exiting")


class Fragile(storm.Bolt):
    def process(self, tup):
        storm.emit([tup.values[0].upper()], anchors=[tup])
        storm.ack(tup)


class Silent(storm.Bolt):
    pass


class Filter(storm.Bolt):
    def process(self, tup):
        if tup.values[0] == "keep":
            storm.ack(tup)


class Counting(storm.Bolt):
    batch = []

    def process(self, tup):
        if tup.stream != "__tick":
            self.batch.append(tup)
        if len(self.batch) == 50:
            while self.batch:
                storm.ack(self.batch.pop())


class Slow(Split):
    def process(self, tup):
        time.sleep(2)


class Unnamed(storm.BasicBolt):
    def process(self, tup):
        storm.emit(tup.values, stream="")


class Unended(Split):
    def process(self, tup):
        print('{"command": "log", "msg": "hello"}')


class Idle(storm.Spout):
    pass


class Quitting(storm.Spout):
    def nextTuple(self):
        storm.emit(["a"], id=1)

    def ack(self, id):
        storm.sync()
        os._exit(0)


class Complaining(Quitting):
    def ack(self, id):
        storm.reportError("late")


if name not in globals():  # pystorm is slow to import.
    import pystorm

    class Batching(pystorm.BatchingBolt):
        ticks_between_batches = 2

        def process_batch(self, key, tups):
            self.emit([len(tups)])

    class Tickless(pystorm.TicklessBatchingBolt):
        secs_between_batches = 0.05

        def process_batch(self, key, tups):
            self.emit([len(tups)])

    class Printing(pystorm.Bolt):
        def process(self, tup):
            print("got", tup.values)

    class Throwing(pystorm.Bolt):
        def process(self, tup):
            raise KeyError(tup.values[0])

    class Forgetful(pystorm.Spout):
        def next_tuple(self):
            self.emit(["a"], tup_id=1)

        def ack(self, tup_id):
            raise KeyError(tup_id)

        fail = ack

        def deactivate(self):
            raise KeyError("deactivate")


globals()[name]().run()
