"""A spout that emits ten tracked words a second, for ever."""

import itertools
import time

import storm

WORDS = ["wind", "rain", "hail", "thunder", "lightning"]


class Words(storm.Spout):
    def __init__(self) -> None:
        self.words = enumerate(itertools.cycle(WORDS), start=1)

    def nextTuple(self) -> None:
        number, word = next(self.words)
        storm.emit([word], id=number)
        time.sleep(0.1)


if __name__ == "__main__":
    Words().run()
