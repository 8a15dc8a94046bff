"""The reference bolt or spout, with no adapter and one fault: broken.py bolt|spout CASE

CASE names the case that must catch the fault; with any other word there is none.
"""

import json
import os
import signal
import sys
import time

KIND, FAULT = sys.argv[1:3]
unread = b""  # from stdin
queued = []  # objects that came while task ids were awaited
unflushed = b""
syncs = 0
earlier_ids = []
if FAULT == "stdout/buffered":  # Python's own buffer would outlast a short run.
    sys.stdout = open(1, "w", buffering=8192, closefd=False)


def require(fault, assumption):
    """Die, as an adapter does whose wrong assumption does not hold."""
    if FAULT == fault and not assumption:
        sys.exit(f"broken on purpose: {fault}")


def hang():
    while True:
        time.sleep(60)


def depth(value):
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth, value), default=0) if isinstance(value, list) else 0


def read():
    global unread
    while b"\nend\n" not in unread:
        chunk = os.read(0, 1000 if FAULT == "value/split-character" else 65536)
        if not chunk:
            hang() if FAULT == "exit/eof" else sys.exit()
        if FAULT == "value/split-character":
            chunk = chunk.decode(errors="replace").encode()
        unread += chunk
        require("framing/split", not greeted or b"\nend\n" in unread)
    frame, unread = unread.split(b"\nend\n", 1)
    if FAULT == "tuple/together" and frame.startswith(b"{"):
        unread = b""
    part = "tuple" if greeted else "handshake"
    require(part + "/non-ascii", frame.isascii())
    require("framing/large" if greeted else "handshake/large", len(frame) < 65536)
    require("handshake/escapes", b"\\/" not in frame)
    message = json.loads(frame.decode("latin-1" if FAULT == "value/utf8" else "utf-8"))
    require("handshake/nested", depth(message) < 10)
    if isinstance(message, dict):
        require(
            "framing/unknown-fields" if greeted else "handshake/unknown-fields",
            "unknown" not in message,
        )
        first = "id" if KIND == "bolt" else "command"
        require("framing/member-order", not greeted or next(iter(message)) == first)
    return message


def write(data):
    if FAULT == "stdout/back-pressure":
        os.set_blocking(1, False)
        os.write(1, data)
        return
    while data:
        data = data[os.write(1, data) :]


def send(**members):
    global unflushed
    if FAULT == "frame/utf8":
        frame = json.dumps(members, ensure_ascii=False).encode("latin-1", "replace")
    else:
        frame = json.dumps(members).encode()
    unflushed += frame + b"\nend\n"
    if FAULT != "tuple/flush" or members.get("command") != "ack":
        write(unflushed)
        unflushed = b""


def sync():
    global syncs
    syncs += 1
    if FAULT == "stdout/back-pressure" and syncs > 200:
        send(
            command="sync", padding=" " * 20000
        )  # Fills the pipe however slowly this runs.
    else:
        send(command="sync")


def task_ids():
    global earlier_ids
    while not isinstance(ids := read(), list):
        require("heartbeat/awaiting-ids", ids.get("stream") != "__heartbeat")
        if FAULT != "task-ids/after-tuples" or ids["stream"] == "__heartbeat":
            queued.append(ids)
    require("task-ids/none", ids)
    require("task-ids/many", len(ids) < 2)
    if FAULT == "api/task-ids":
        ids, earlier_ids = earlier_ids, ids
    return ids


def emit(value, **options):
    members = {"command": "emit", "tuple": [value], **options}
    members.update(
        {
            "emit/tuple": {"tuple": str(value)},
            "emit/options": {"need_task_ids": "yes"},
            "emit/stream": {"stream": "defualt"},
            "emit/length": {"tuple": [value, value]},
            "api/stream": {"stream": "default"},
        }.get(FAULT, {})
    )
    send(**members)
    return task_ids() if "task" not in options or FAULT == "api/direct" else None


def misbehave():
    """Commit the faults that any tuple or next gives a chance for."""
    frame = {
        "frame/command": {"msg": "hello"},
        "frame/known-command": {"command": "flush"},
        "log/text": {"command": "log", "msg": ["hello"]},
        "log/level": {"command": "log", "msg": "hello", "level": "debug"},
        "error/text": {"command": "error", "msg": {"type": "KeyError"}},
        "error/none": {"command": "error", "msg": "hello"},
        "metrics/name": {"command": "metrics", "params": 1},
        "metrics/registered": {"command": "metrics", "name": "seen", "params": 1},
    }.get(FAULT)
    if frame:
        send(**frame)
    elif FAULT == "stdout/clean":
        write(b"debug: here\n")
    elif FAULT == "stdout/buffered":
        print("debug:", "x" * 500)
    elif FAULT == "frame/json":
        write(b'{"command": "log", "msg": "unclosed}\nend\n')
    elif FAULT == "emit/finite":
        emit(float("nan"), stream="direct")
    elif FAULT == "emit/direct":
        emit(1, stream="direct", task=1)


def garbled(value):
    if FAULT == "value/scalars" and isinstance(value, list):
        return [v or None for v in value]
    if FAULT == "value/nested" and depth(value) > 5:
        return str(value)
    if FAULT == "value/escapes" and isinstance(value, str):
        return value.split("\0")[0]
    if FAULT == "value/large" and isinstance(value, str):
        return value[:100000]
    if FAULT in ("value/int64", "value/float") and isinstance(value, list):
        return [
            int(float(v)) if type(v) in (int, float) and v != 2.5 else v for v in value
        ]
    return value


def ack(id):
    if FAULT != "tuple/finish":
        send(command="ack", id=int(id) if FAULT == "ack/id" else id)
    if FAULT == "ack/once":
        send(command="ack", id=id)


def heartbeat(message):
    require("heartbeat/null-comp", message["comp"] is not None)
    if FAULT != "heartbeat/sync":
        sync()
    if FAULT == "ack/not-heartbeat":
        ack(message["id"])


def tick(message):
    require("tick/survive", False)
    if FAULT != "api/tick":
        emit("tick")
    if FAULT == "tick/recognise":
        return send(command="fail", id=message["id"])
    ack(message["id"])


def process(message, held):
    require("tuple/survive", False)
    misbehave()
    action, argument = message["tuple"]
    anchors = [message["id"]]
    if action == "hold":
        return held.append(message["id"])
    if action == "fail" and FAULT != "api/fail":
        return send(command="fail", id=message["id"])
    if FAULT == "anchor/before-ack":
        ack(message["id"])
        return emit(argument, anchors=anchors)
    if action == "echo":
        emit(
            garbled(argument),
            anchors={"anchor/id": [str(argument)], "anchor/present": []}.get(
                FAULT, anchors
            ),
        )
    elif action == "release":
        emit(argument, anchors=anchors if FAULT == "api/anchors" else held + anchors)
        while held:
            ack(held.pop())
    elif action == "source":
        source = [message["comp"], message["stream"], message["task"]]
        emit(source[::-1] if FAULT == "api/source" else source, anchors=anchors)
    elif action == "conf":
        emit(
            [None if FAULT == "api/handshake" else conf[argument], context["taskid"]],
            anchors=anchors,
        )
    elif action == "log":
        send(command="log", msg=argument, level=2 if FAULT == "api/log" else 3)
    elif action == "error":
        send(command="error", msg="" if FAULT == "api/error" else argument)
    elif action == "metric":
        send(
            command="metrics",
            name=argument,
            params=None if FAULT == "api/metric" else 1,
        )
    elif action == "print":
        print(
            argument,
            file=sys.stdout if FAULT == "api/print" else sys.stderr,
            flush=True,
        )
    elif action == "raise" and FAULT != "api/exception":
        send(command="error", msg=argument)
    else:
        obey(action, argument, anchors=anchors)
    ack(message["id"])


def obey(action, argument, **link):
    """Carry out the orders that spouts and bolts share."""
    if action == "stream":
        emit(argument, stream="other", **link)
    elif action == "direct":
        emit(argument, stream="direct", task=argument, **link)
    elif action == "unheard":  # Nothing subscribes to this stream on Storm.
        emit(argument, stream="direct", **link)
    elif action == "slow":  # Lets Storm's heartbeats get ahead of the task ids.
        time.sleep(3)
        emit(argument, **link)
    elif action == "ids":
        emit(emit(argument, **link), **link)


def run_bolt():
    held = []
    while True:
        message = queued.pop(0) if queued else read()
        if message["stream"] == "__heartbeat":
            heartbeat(message)
        elif message["stream"] == "__tick":
            tick(message)
        else:
            process(message, held)


def next_tuple(plan):
    require("next/repeat", plan)
    misbehave()
    action, argument = plan.pop(0) if plan else (None, None)
    if action == "emit":
        id = argument
        if FAULT == "id/string" and id == "17":
            id = 17
        elif FAULT == "id/int64" and isinstance(id, int):
            id = int(float(id))
        emit(argument, id=None if FAULT == "id/zero" and not id else id)
    elif action == "untracked":
        emit(argument, id="" if FAULT == "api/untracked" else None)
    else:
        obey(action, argument)


def run_spout():
    plan, active = conf["reference.plan"], None
    while True:
        message = queued.pop(0) if queued else read()
        command = message["command"]
        if FAULT == command + "/sync":
            continue
        if FAULT == "sync/last" and command == "next":
            sync()
            next_tuple(plan)
            continue
        if command == "next":
            next_tuple(plan)
        elif command == "ack":
            require("deactivate/ack", active is not False)
            emit(message["id"], stream="other")
        elif command == "fail" and FAULT not in ("fail/replay", "api/fail"):
            emit(message["id"], id=message["id"])
        elif command in ("activate", "deactivate"):
            require("deactivate/resume", active is not False)
            active = command == "activate"
        sync()
        if FAULT == "sync/once" and command == "next":
            sync()


greeted = False
handshake = read()
greeted, conf, context, pid = True, handshake["conf"], handshake["context"], os.getpid()
if FAULT == "exit/sigterm":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if FAULT == "handshake/pid-own":
    pid = 4194305  # Above any real one.
if FAULT != "handshake/pid-file":
    open(os.path.join(handshake["pidDir"], str(pid)), "w").close()
if FAULT == "stdout/pid-first":
    send(command="log", msg="starting")
if FAULT == "handshake/pid":
    print(json.dumps({"pid": pid}) + "\nend")  # and no flush
else:
    send(pid=str(pid) if FAULT == "frame/pid" else pid)
run_bolt() if KIND == "bolt" else run_spout()
