"""Emits, a few times a second, values that Storm cannot serialize by default."""

import itertools
import time

import storm

VALUES = [[1, "é", [None]], {"key": {"inner": True}}, 0.12345678901234568, 2**70]


class Values(storm.Spout):
    ids = itertools.count()

    def nextTuple(self) -> None:
        storm.emit(VALUES, id=next(self.ids))
        time.sleep(0.1)


Values().run()
