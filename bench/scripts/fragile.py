"""Emits each word of a line, and dies of a line that starts with "poison"."""

import os

import storm


class Fragile(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        if tup.values[0].startswith("poison"):
            os._exit(1)
        for word in tup.values[0].split():
            storm.emit([word])


Fragile().run()
