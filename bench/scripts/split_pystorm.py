"""Emits each word of a line, through pystorm."""

from typing import Any

from pystorm import Bolt


class Split(Bolt):  # type: ignore[misc]
    def process(self, tup: Any) -> None:
        for word in tup.values[-1].split():
            self.emit([word])


Split().run()
