"""Emits each word of a line, which is the tuple's last value."""

import storm


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[-1].split():
            storm.emit([word])


Split().run()
