"""The components of the parrot topology."""

import time

from streamparse import Bolt, Spout, Tuple


class Words(Spout):
    outputs = ("word",)

    def next_tuple(self) -> None:
        self.emit(["hello"], tup_id="1")
        time.sleep(0.1)


class Repeat(Bolt):
    def process(self, tup: Tuple) -> None:
        self.logger.info("heard %s", tup.values.word)
