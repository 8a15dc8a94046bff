"""Splits each sentence into words, less those that the config lists."""

from typing import Any

import storm


class SplitWords(storm.BasicBolt):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.skip = set(conf["split.skip"])

    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[0].split():
            if word not in self.skip:
                storm.emit([word])


SplitWords().run()
