"""Records each input, and handles it with the method that its argument names."""

import sys
from typing import Any

import storm
from record import Record, text


class Recorder(storm.Bolt):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.record = Record(conf, context)
        self.handle = getattr(self, sys.argv[1]) if sys.argv[1:] else storm.ack
        self.firsts: dict[int, storm.Tuple] = {}

    def process(self, tup: storm.Tuple) -> None:
        what = f"{tup.component} {tup.stream} {text(tup.values)}"
        if tup.stream == "__tick":
            self.record.write("tick", what=what, sender=tup.task)
            return
        self.handle(tup)
        # Last, so that the test never takes a half-handled tuple for the end.
        self.record.write("tuple", what=what, sender=tup.task)

    def emit(self, stream: str, values: list[Any], anchors: list[storm.Tuple]) -> None:
        receivers = storm.emit(values, stream=stream, anchors=anchors)
        self.record.write("emit", what=f"{stream} {text(values)}", receivers=receivers)

    def relay(self, tup: storm.Tuple) -> None:
        self.emit("default", tup.values, [tup])
        storm.ack(tup)

    def obey(self, tup: storm.Tuple) -> None:
        {"ack": storm.ack, "fail": storm.fail}[tup.values[0]](tup)

    def judge(self, tup: storm.Tuple) -> None:
        case, _, verdict = tup.values[0].partition(" ")
        if case == "first":
            self.firsts[tup.task] = tup
        elif case == "joined":
            first = self.firsts.pop(tup.task)
            self.emit("verdicts", [verdict], [first, tup])
            storm.ack(first)
            storm.ack(tup)
        elif verdict:
            stream = "unread" if case == "unread" else "verdicts"
            self.emit(stream, [verdict], [] if case == "unanchored" else [tup])
            storm.ack(tup)
        elif case != "hold":
            self.obey(tup)


Recorder().run()
