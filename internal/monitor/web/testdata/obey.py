"""Does what each line says, and passes it on."""

import os
import time

import storm


class Obey(storm.Bolt):
    def process(self, tup):
        verb, _, rest = tup.values[0].partition(" ")
        if verb == "raise":
            raise ValueError(rest)
        if verb == "measure":
            storm.rpcMetrics('rows "read"', int(rest))
        if verb == "dawdle" and os.path.exists(rest):
            time.sleep(0.01)
        storm.emit(tup.values, anchors=[tup])
        storm.ack(tup)


Obey().run()
