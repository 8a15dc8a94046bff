"""Emits keys of every JSON type, and the cases that bolt.py judges."""

import os
from collections import deque
from typing import Any

import storm
from record import FOLDER, Record, text

KEYS: list[Any] = [
    *["", "a", "storm", "Storm", "é", "日本語", "😀", 'quote" \\ / \n\t', "end"],
    *[
        0,
        1,
        -1,
        -100,
        2**31 - 1,
        2**31,
        -(2**31) - 1,
        1700000000000,
        2**64,
        -(2**63) - 1,
    ],
    *[1.0, 1.5, -0.0, 0.1, 0.1 + 0.2, -1 / 3, 1e22, 1.5e-7],
    *[True, False, None, [], [1, 2], ["a", [None]], {}, {"a": 1}, {"b": 2, "a": [1.5]}],
    *[f"word{n}" for n in range(40)],
]
IDS: list[Any] = [
    0,
    7,
    "7",
    1.5,
    2**40,
    2**64,
    True,
    ["a", 1],
    {"offset": 3},
    "twice",
    "twice",
]
CASES = [
    *["ack", "fail", "hold"],
    *["anchored ack", "anchored fail", "unanchored fail", "unread fail"],
    *["first", "joined ack", "first", "joined fail"],
]


class Keys(storm.Spout):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.record = Record(conf, context)
        self.tasks = sum(
            name != "__acker" for name in context["task->component"].values()
        )
        self.emits: deque[tuple[str, list[Any], Any]] = deque()
        self.emits += [
            ("cases", [case, n], f"{case} {n}") for n, case in enumerate(CASES)
        ]
        self.emits += [("default", [key, n], f"key {n}") for n, key in enumerate(KEYS)]
        self.emits += [("default", ["id", n], id) for n, id in enumerate(IDS)]
        self.emits += [
            ("default", ["untracked", 0], None),
            ("unread", ["nobody"], "unread"),
        ]

    def activate(self) -> None:
        self.record.write("activate")

    def nextTuple(self) -> None:
        # On Storm a bolt's slow start would count towards the message timeout.
        if not self.emits or len(os.listdir(FOLDER)) < self.tasks:
            return
        stream, values, id = self.emits.popleft()
        receivers = storm.emit(values, stream=stream, id=id)
        self.record.write(
            "emit",
            what=f"{stream} {text(values)}",
            receivers=receivers,
            tracked=id is not None,
            last=not self.emits,
        )

    def ack(self, id: Any) -> None:
        self.record.write("ack", what=text(id))

    def fail(self, id: Any) -> None:
        self.record.write("fail", what=text(id))


Keys().run()
