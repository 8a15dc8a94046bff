"""Components for the adapter tests. The first argument picks one."""

import os
import signal
import subprocess
import sys
import threading
import time

import storm


class Echo(storm.BasicBolt):
    def process(self, tup):
        storm.emit(
            [tup.component, tup.stream, tup.task, tup.is_tick_tuple(), tup.values]
        )


class Repeat(storm.Bolt):
    def process(self, tup):
        storm.emit(tup.values)


class Helper(storm.Bolt):
    def cleanup(self, text):
        return text.strip()


class Prints(storm.Bolt):
    def __init__(self):
        print("before run", flush=True)
        storm.log("early log")

    def process(self, tup):
        print("in process")
        subprocess.run(["echo", "from a subprocess"], check=True)
        storm.ack(tup)


class Values(storm.Bolt):
    def process(self, tup):
        values = ["before", [1]]
        storm.emit(values)
        values[0] = "after"
        values[1].append(values)
        try:
            storm.emit(values)
        except ValueError:
            storm.emit(["refused"])
        storm.emit(['é😀"\\\n', 1.5, None, True])


class Blocks(storm.Bolt):
    def process(self, tup):
        for n in range(3003):
            storm.emit([n])
            if n == 2999:
                time.sleep(0.3)
        time.sleep(600)


class Cleanup(storm.Bolt):
    def process(self, tup):
        self.held = tup
        storm.log("holding")

    def cleanup(self):
        print("é" * 100000)
        print("total", end="")
        storm.emit(["last"], anchors=[self.held])
        storm.ack(self.held)


class BadCleanup(storm.Bolt):
    def cleanup(self):
        raise RuntimeError("disk full")


class Busy(storm.Bolt):
    def process(self, tup):
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()


class Alarm(storm.Bolt):
    def process(self, tup):
        signal.alarm(600)


class Crash(storm.Bolt):
    def process(self, tup):
        storm.emit(["sent"])
        raise RuntimeError("no such word")


class Threads(storm.Bolt):
    def process(self, tup):
        for first in range(0, 800, 200):
            threading.Thread(target=self.work, args=[first]).start()

    def work(self, first):
        for n in range(first, first + 200):
            storm.emit([n, storm.emit([n])])


class Five(storm.Spout):
    sent = 0

    def nextTuple(self):
        self.sent += 1
        storm.emit([self.sent], id=self.sent)
        if self.sent == 5:
            self.finish()

    def ack(self, id):
        storm.log(f"acked {id}")

    def fail(self, id):
        storm.emit(["again"], None, id)


class Exits(storm.Spout):
    def nextTuple(self):
        storm.emit(["sent"])
        sys.exit(0)


class ExitsHard(storm.Spout):
    def nextTuple(self):
        storm.emit(["sent"])
        os._exit(0)


class Endless(storm.Spout):
    def nextTuple(self):
        n = 0
        while True:
            storm.emit([n])
            n += 1
            if n % 1000 == 0:
                print(n)


class Forks(storm.Bolt):
    def process(self, tup):
        storm.emit(["once"])
        if os.fork() == 0:
            sys.exit(0)
        os.wait()
        storm.ack(tup)


class OwnLoop:
    def run(self):
        conf, _ = storm.initComponent()
        tup = storm.readTuple()
        storm.emitBolt([conf["topology.name"]], anchors=[tup])
        storm.log(str(storm.readTaskIds()[0]))
        storm.sendMsgToParent({"command": "ack", "id": storm.readCommand()["id"]})


globals()[sys.argv[1]]().run()
