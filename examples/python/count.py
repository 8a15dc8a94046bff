"""A bolt that counts words, and prints its table when the run ends."""

import storm


class Count(storm.BasicBolt):
    def __init__(self) -> None:
        self.counts: dict[str, int] = {}

    def process(self, tup: storm.Tuple) -> None:
        word = tup.values[0]
        self.counts[word] = self.counts.get(word, 0) + 1

    def cleanup(self) -> None:
        # What cleanup prints goes to stdout; any other print goes to the log.
        for word in sorted(self.counts, key=lambda word: (-self.counts[word], word)):
            print(f"{word}\t{self.counts[word]}")


if __name__ == "__main__":
    Count().run()
