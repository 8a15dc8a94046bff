"""Emits each word with the number of times that it has come."""

from collections import Counter

import storm


class CountWords(storm.BasicBolt):
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def process(self, tup: storm.Tuple) -> None:
        word = tup.values[0]
        self.counts[word] += 1
        storm.emit([word, self.counts[word]])


CountWords().run()
