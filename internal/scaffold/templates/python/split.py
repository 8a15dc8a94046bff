"""A bolt that splits a line into lower-case words."""

import storm


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[0].lower().split():
            storm.emit([word])


if __name__ == "__main__":
    Split().run()
