"""The reference bolt and spout for storm.py: reference.py bolt|spout"""

import sys

import storm


class Bolt(storm.Bolt):
    def initialize(self, conf, context):
        self.conf, self.context, self.held = conf, context, []

    def process(self, tup):
        if tup.stream == "__tick":
            storm.emit(["tick"])
            return storm.ack(tup)
        action, argument = tup.values
        if action == "hold":
            return self.held.append(tup)
        if action == "fail":
            return storm.fail(tup)
        anchors = [tup]
        if action == "release":
            anchors, self.held = self.held + anchors, []
        if action in ("echo", "release"):
            storm.emit([argument], anchors=anchors)
        elif action == "stream":
            storm.emit([argument], stream="other", anchors=anchors)
        elif action == "direct":
            storm.emitDirect(argument, [argument], stream="direct", anchors=anchors)
        elif action == "ids":
            storm.emit([storm.emit([argument], anchors=anchors)], anchors=anchors)
        elif action == "source":
            storm.emit([[tup.component, tup.stream, tup.task]], anchors=anchors)
        elif action == "conf":
            storm.emit([[self.conf[argument], self.context["taskid"]]], anchors=anchors)
        elif action == "log":
            storm.logWarn(argument)
        elif action == "error":
            storm.reportError(argument)
        elif action == "metric":
            storm.rpcMetrics(argument, 1)
        elif action == "print":
            print(argument)
        elif action == "raise":
            raise ValueError(argument)
        for anchor in anchors:
            storm.ack(anchor)


class Spout(storm.Spout):
    def initialize(self, conf, context):
        self.plan = list(conf["reference.plan"])

    def nextTuple(self):
        action, argument = self.plan.pop(0) if self.plan else (None, None)
        if action == "emit":
            storm.emit([argument], id=argument)
        elif action == "untracked":
            storm.emit([argument])
        elif action == "stream":
            storm.emit([argument], stream="other")
        elif action == "direct":
            storm.emitDirect(argument, [argument], stream="direct")
        elif action == "ids":
            storm.emit([storm.emit([argument])])

    def ack(self, id):
        storm.emit([id], stream="other")

    def fail(self, id):
        storm.emit([id], id=id)


{"bolt": Bolt, "spout": Spout}[sys.argv[1]]().run()
