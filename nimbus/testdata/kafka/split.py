"""Emits the words of a record's value, and logs its handshake."""

import storm


class Split(storm.BasicBolt):
    def initialize(self, stormconf: object, context: object) -> None:
        storm.log(f"handshake: {stormconf} {context}")

    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[-1].split():
            storm.emit([word])


Split().run()
