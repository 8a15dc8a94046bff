"""Splits lines into words, and logs every tenth line."""

import storm


class Split(storm.BasicBolt):
    lines = 0

    def process(self, tup):
        self.lines += 1
        if self.lines % 10 == 0:
            storm.logWarn(f"line {self.lines}")
        for word in tup.values[0].split():
            storm.emit([word])


Split().run()
