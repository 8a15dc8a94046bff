"""The reference bolt and spout for pystorm: reference_pystorm.py bolt|spout"""

import sys

import pystorm


class Bolt(pystorm.Bolt):
    auto_ack = auto_anchor = False

    def initialize(self, conf, context):
        self.conf, self.context, self.held = conf, context, []

    def process_tick(self, tup):
        self.emit(["tick"])
        self.ack(tup)

    def process(self, tup):
        action, argument = tup.values
        if action == "hold":
            return self.held.append(tup)
        if action == "fail":
            return self.fail(tup)
        anchors = [tup]
        if action == "release":
            anchors, self.held = self.held + anchors, []
        if action in ("echo", "release"):
            self.emit([argument], anchors=anchors)
        elif action == "stream":
            self.emit([argument], stream="other", anchors=anchors)
        elif action == "direct":
            self.emit(
                [argument], stream="direct", anchors=anchors, direct_task=argument
            )
        elif action == "ids":
            self.emit(
                [self.emit([argument], anchors=anchors, need_task_ids=True)],
                anchors=anchors,
            )
        elif action == "source":
            self.emit([[tup.component, tup.stream, tup.task]], anchors=anchors)
        elif action == "conf":
            self.emit([[self.conf[argument], self.context["taskid"]]], anchors=anchors)
        elif action == "log":
            self.log(argument, level="warn")
        elif action == "error":
            try:
                raise ValueError(argument)
            except ValueError as error:
                self.raise_exception(error)
        elif action == "metric":
            self.report_metric(argument, 1)
        elif action == "print":
            print(argument)
        elif action == "raise":
            raise ValueError(argument)
        for anchor in anchors:
            self.ack(anchor)


class Spout(pystorm.Spout):
    def initialize(self, conf, context):
        self.plan = list(conf["reference.plan"])

    def next_tuple(self):
        action, argument = self.plan.pop(0) if self.plan else (None, None)
        if action == "emit":
            self.emit([argument], tup_id=argument)
        elif action == "untracked":
            self.emit([argument])
        elif action == "stream":
            self.emit([argument], stream="other")
        elif action == "direct":
            self.emit([argument], stream="direct", direct_task=argument)
        elif action == "ids":
            self.emit([self.emit([argument], need_task_ids=True)])

    def ack(self, tup_id):
        self.emit([tup_id], stream="other")

    def fail(self, tup_id):
        self.emit([tup_id], tup_id=tup_id)


{"bolt": Bolt, "spout": Spout}[sys.argv[1]]().run()
