"""Spouts of the words in input.txt. "!WORD" is suffered instead of emitted.

Usage: spout.py CLASS [MISHAP of initialize]
"""

import itertools
import sys

import storm
from mishaps import suffer


class Idles(storm.Spout):
    def initialize(self, conf, context):
        suffer("".join(sys.argv[2:]))
        with open("input.txt") as file:
            self.words = file.read().split()

    def nextTuple(self):
        if not self.words:
            self.end()
        elif self.words[0].startswith("!"):
            suffer(self.words.pop(0)[1:])
        else:
            self.send(self.words.pop(0))

    def send(self, word):
        storm.emit([word])

    def end(self):
        pass


class Untracked(Idles):
    def end(self):
        sys.exit(0)


class Leaves(Untracked):
    def send(self, word):
        storm.emit([word], id=word)


class Replays(Idles):
    """Exits once each of its ids has been acked, exactly as it was given."""

    ids = [0, "0", 2**70, 1.5, {"part": [1]}]
    pending = {}

    def send(self, word):
        id = self.ids.pop()
        self.pending[repr(id)] = word
        storm.emit([word], id=id)

    def ack(self, id):
        del self.pending[repr(id)]

    def fail(self, id):
        storm.emit([self.pending[repr(id)]], id=id)

    def end(self):
        if not self.pending:
            sys.exit(0)


class Finishes(Leaves):
    def end(self):
        storm.finish()

    def ack(self, id):
        storm.log("heard of " + id)


class Endless(storm.Spout):
    numbers = itertools.count()

    def nextTuple(self):
        n = next(self.numbers)
        storm.emit([f"nap{n}"], id=n)


class StaysInNext(Endless):
    def nextTuple(self):
        while True:
            storm.emit([f"n{next(self.numbers)}"], id=1)


class ReturnsOnce(Endless):
    def nextTuple(self):
        while next(self.numbers):
            storm.emit(["doze"])


globals()[sys.argv[1]]().run()
