"""Emits each word with its count so far."""

import storm

counts: dict[str, int] = {}


class Count(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        word = tup.values[0]
        counts[word] = count = counts.get(word, 0) + 1
        storm.emit([word, count])


Count().run()
