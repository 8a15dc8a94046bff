"""A bolt that adds "!!!" to a word, and anchors and acks by hand."""

import storm


class Exclaim(storm.Bolt):
    def process(self, tup: storm.Tuple) -> None:
        # With the anchor, a failure further down fails the spout's tuple too.
        storm.emit([tup.values[0] + "!!!"], anchors=[tup])
        storm.ack(tup)


Exclaim().run()
