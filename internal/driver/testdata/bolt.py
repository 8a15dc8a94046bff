"""A bolt that does what the first value of its input says."""

import sys

import storm


class Obedient(storm.Bolt):
    def initialize(self, conf, context):
        self.context = context

    def process(self, tup):
        action = tup.values[0]
        if action == "ids":
            storm.emit([storm.emit(["first"], stream=tup.values[1])])
        elif action == "context":
            storm.emit(
                [self.context["source->stream->fields"], tup.component, tup.stream]
            )
        elif action == "hold":
            return
        elif action == "raise":
            storm.reportError("broke")
            storm.sync()
            storm.fail(tup)
            return
        elif action == "print":
            print("debugging")
        elif action == "exit":
            storm.reportError("giving up")
            sys.stderr.write("last words\n")
            sys.exit(3)
        storm.ack(tup)


Obedient().run()
