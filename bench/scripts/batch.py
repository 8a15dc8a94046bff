"""Emits one tuple for each 1,000 inputs, or at a tick, anchored to them all."""

import storm

held: list[storm.Tuple] = []


class Batch(storm.Bolt):
    def process(self, tup: storm.Tuple) -> None:
        tick = tup.stream == "__tick"
        if not tick:
            held.append(tup)
        if len(held) == 1000 or (tick and held):
            storm.emit(["batch"], anchors=held)
            for each in held:
                storm.ack(each)
            held.clear()


Batch().run()
