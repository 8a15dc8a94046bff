"""Save lines to SQLite, at every 1,000 and at each tick, and only then ack them."""

import sqlite3
from typing import Any

import storm

BATCH_SIZE = 1000


class SaveLines(storm.Bolt):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.batch: list[storm.Tuple] = []
        self.database = sqlite3.connect(conf["directory.database"])
        self.database.execute("CREATE TABLE IF NOT EXISTS lines (line TEXT NOT NULL)")

    def process(self, tup: storm.Tuple) -> None:
        if tup.is_tick_tuple():
            self.save()
            storm.ack(tup)
            return
        self.batch.append(tup)
        if len(self.batch) >= BATCH_SIZE:
            self.save()

    def save(self) -> None:
        rows = [tup.values for tup in self.batch]
        with self.database:
            self.database.executemany("INSERT INTO lines VALUES (?)", rows)
        for tup in self.batch:
            storm.ack(tup)
        self.batch.clear()


if __name__ == "__main__":
    SaveLines().run()
