"""Emits the lines of a file for ever, each with an id."""

import sys
from collections.abc import Iterator

import storm


def lines() -> Iterator[str]:
    while True:
        with open(sys.argv[1], encoding="utf-8") as file:
            yield from file


class Lines(storm.Spout):
    numbered = enumerate(lines())

    def nextTuple(self) -> None:
        number, line = next(self.numbered)
        storm.emit([line[:-1]], id=str(number))


Lines().run()
