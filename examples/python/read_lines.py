"""A spout that emits the lines of a file, and replays those that fail."""

from typing import Any

import storm


class ReadLines(storm.Spout):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.file = open(conf["wordcount.input"], encoding="utf-8-sig")
        self.number = 0
        self.pending: dict[int, str] = {}

    def nextTuple(self) -> None:
        line = self.file.readline()
        if not line:
            self.finish()  # acks and fails still arrive
            return
        self.number += 1
        self.pending[self.number] = line.rstrip("\n")
        self.send(self.number)

    def send(self, number: int) -> None:
        # A tuple with an id is tracked: the id comes back in ack or fail.
        storm.emit([self.pending[number]], id=number)

    def ack(self, id: int) -> None:
        del self.pending[id]

    def fail(self, id: int) -> None:
        storm.logWarn(f"replaying line {id}")
        self.send(id)


if __name__ == "__main__":
    ReadLines().run()
