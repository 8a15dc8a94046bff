"""The least that a streamparse project can run."""

from typing import Any

import streamparse


class Hello(streamparse.Spout):  # type: ignore[misc]
    outputs = ("word",)

    def next_tuple(self) -> None:
        self.emit(["hello"])


class Log(streamparse.Bolt):  # type: ignore[misc]
    def process(self, tup: Any) -> None:
        self.log("got " + tup.values[0])
