"""Writes what a task sees to a file of its own in $RECORDS, one event a line."""

import json
import os
from typing import Any

FOLDER = os.environ["RECORDS"]


def text(value: Any) -> str:
    """Spells a value so that 1, 1.0 and "1" differ, and the order of keys does not."""
    return json.dumps(value, sort_keys=True)


class Record:
    def __init__(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.path = os.path.join(FOLDER, str(context["taskid"]))
        context["streams"].sort()  # a set on Storm
        self.write("handshake", conf=conf, context=context)

    def write(self, kind: str, **facts: Any) -> None:
        with open(self.path, "a", encoding="ascii") as file:
            file.write(json.dumps({"kind": kind, **facts}) + "\n")
