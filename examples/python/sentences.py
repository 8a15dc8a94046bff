"""A spout that emits ten random sentences a second, for ever."""

import random
import time

import storm

SENTENCES = [
    "the wind rose before the rain",
    "a ship waits in the harbour",
    "thunder follows the lightning",
    "the rain fills the river",
    "a calm sea follows the storm",
]


class Sentences(storm.Spout):
    def nextTuple(self) -> None:
        storm.emit([random.choice(SENTENCES)])  # no id, so nothing tracks it
        time.sleep(0.1)


if __name__ == "__main__":
    Sentences().run()
