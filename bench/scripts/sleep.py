"""Sleeps for argv[1] seconds a tuple. Its first task does so argv[2] times."""

import sys
import time
from typing import Any

import storm

seconds, slowdown = float(sys.argv[1]), int(sys.argv[2])


class Sleep(storm.Bolt):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        tasks = context["task->component"].items()
        first = min(int(task) for task, name in tasks if name == context["componentid"])
        self.naps = slowdown if context["taskid"] == first else 1

    def process(self, tup: storm.Tuple) -> None:
        for _ in range(self.naps):
            time.sleep(seconds)
        storm.ack(tup)


Sleep().run()
