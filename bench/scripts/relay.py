"""Emits its input as it came."""

import storm


class Relay(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        storm.emit(tup.values)


Relay().run()
