"""Passes on [number, path + its name], and misbehaves as its config says."""

import os
import signal
import time

import storm


def first_time(folder, name):
    try:
        os.mkdir(os.path.join(folder, name))
    except FileExistsError:
        return False
    return True


class Chaotic(storm.Bolt):
    def initialize(self, conf, context):
        self.plan, self.name, self.held = conf["chaos"], context["componentid"], []

    def process(self, tup):
        if tup.stream != "__tick":
            self.held.append(tup)
        if tup.stream == "__tick" or len(self.held) >= self.plan["batch"]:
            batch, self.held = self.held, []
            for each in batch:
                self.suffer(each, "before")
                self.forward(each, batch if self.plan["joins"] else [each])
                self.suffer(each, "between")
            for each in batch:
                storm.ack(each)
                self.suffer(each, "after")

    def forward(self, tup, anchors):
        number, path = tup.values
        if self.plan["loops"] and number % 7 == 0 and "*" not in path:
            storm.emit([number, path + self.name + "*"], "again", anchors)
        else:
            storm.emit([number, path + self.name], anchors=anchors)

    def suffer(self, tup, moment):
        number = str(tup.values[0])
        mishap = self.plan["mishaps"].get(number)
        if not mishap or mishap["when"] != moment:
            return
        if mishap["always"] or first_time(self.plan["marks"], self.name + number):
            what = mishap["what"]
            if what == "raise":
                raise RuntimeError("chaos at " + number)
            elif what == "exit":
                os._exit(0)
            elif what == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            elif what == "hang":
                time.sleep(600)
            elif what == "stop":
                os.kill(os.getpid(), signal.SIGSTOP)
            elif what == "deafen":
                os.dup2(os.pipe()[0], 0)
            elif what == "print":
                print("chaos {", end="")
            elif what == "ack":
                storm.ack(tup)


Chaotic().run()
