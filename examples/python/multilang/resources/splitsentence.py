"""A bolt that splits a sentence into words, and keeps their case."""

import storm


class SplitSentence(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[0].split():
            storm.emit([word])


if __name__ == "__main__":
    SplitSentence().run()
