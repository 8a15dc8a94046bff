"""Emits its input with "!!!" added, anchored and acked by hand."""

import storm


class Exclaim(storm.Bolt):
    def process(self, tup: storm.Tuple) -> None:
        storm.emit([tup.values[0] + "!!!"], anchors=[tup])
        storm.ack(tup)


Exclaim().run()
