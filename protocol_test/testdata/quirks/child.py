"""A child with no adapter, which has the quirks that its arguments name.

As a bolt it passes on each word. As a spout it emits a, b and c, and exits once
they are acked.
"""

import fcntl
import json
import os
import sys
import termios
import time
import traceback

QUIRKS = set(sys.argv[1:])
has = QUIRKS.__contains__
waiting = []


def write(text):
    sys.stdout.write(text.replace("\n", "\r\n") if has("crlf") else text)
    sys.stdout.flush()


def send(**message):
    if has("nulls"):
        message = {"stream": None, "task": 0, "id": None, "other": 1, **message}
    text = json.dumps(message, indent=2 if has("pretty") else None)
    write(f"\n{text}\n\nend\n" if has("pretty") else f"{text}\nend\n")


def read_frame():
    if has("whole-reads"):
        while not waiting:
            chunk = os.read(0, 1 << 16).decode() or sys.exit()
            assert chunk.endswith("\nend\n"), "a frame was split"
            waiting.extend(json.loads(text) for text in chunk.split("\nend\n")[:-1])
        return waiting.pop(0)
    line = sys.stdin.readline()
    while not line and has("spins-at-eof"):
        time.sleep(0.01)
    if not line:
        write("Exiting" if has("last-words") else "")
        sys.exit(2)
    assert line.isascii() and line[0] in "{[" and sys.stdin.readline() == "end\n"
    return json.loads(line)


def read():
    while isinstance(frame := read_frame(), list):
        assert not has("no-task-ids"), "task ids that were not asked for"
    return frame


def emit(word, **fields):
    if has("no-task-ids"):
        fields["need_task_ids"] = False
    send(command="emit", tuple=[word], **fields)


def greet():
    if has("early-pid"):
        send(pid=os.getpid())
    setup = read()
    if has("early-log"):
        send(command="log", msg="warming up")
    if not has("early-pid"):
        send(pid=os.getpid() + has("wrapped"))
    context = setup["context"]
    assert context["task->component"][str(context["taskid"])] in ("in", "child")


def wait_for_more_than(size):
    while True:
        count = fcntl.ioctl(0, termios.FIONREAD, bytes(4))
        if (unread := int.from_bytes(count, sys.byteorder)) > size:
            return unread


def misbehave(word):
    if word == "huge":
        emit("x" * (64 << 20))
    elif word in ("deep", "nested"):
        depth = 1001 if word == "deep" else 990
        value = "[" * depth + "]" * depth
        write(f'{{"command":"metrics","name":"m","params":{value}}}\nend\n')
    elif word == "unescaped":
        write('{"command":"error","msg":"in "C:\\dir""}\nend\n')
    elif word == "close":
        os.close(1)
        time.sleep(600)
    elif word == "raise":
        raise KeyError("missing")
    elif word == "exit":
        os._exit(3)
    elif word == "last":  # It dies of the next tuple, with task ids unread behind that.
        size = wait_for_more_than(0)
        emit(word)
        wait_for_more_than(size)
        os.read(0, size)
        os._exit(3)
    elif word == "odd":
        send(command="dance")
        send(command="log", msg={"not": "text"}, level=9)
        send(command="metrics", name="unregistered", params=None)
    elif word == "slow":
        time.sleep(0.5)


def bolt():
    while True:
        tup = read()
        if tup["stream"] == "__heartbeat" and not has("no-heartbeats"):
            assert isinstance(tup["comp"], str)
            if has("acks-heartbeats"):
                emit("nonsense", anchors=[tup["id"]])
                send(command="ack", id=tup["id"])
            elif not has("ignores-heartbeats"):
                send(command="sync")
            continue
        misbehave(tup["tuple"][0])
        if has("never-acks"):
            emit(tup["tuple"][0])
            continue
        emit(tup["tuple"][0], anchors=tup["id"] if has("bare-anchor") else [tup["id"]])
        send(command="ack", id=tup["id"])


def spout():
    words, unacked, active = ["a", "b", "c"], 3, not has("needs-activate")
    while unacked:
        frame = read()
        command = frame["command"]
        if command == "activate":
            assert not has("dies-of-activate"), "unknown command"
            active = True
            time.sleep(1.5 if has("slow-activate") else 0)
        elif command == "next" and has("raises"):
            misbehave("raise")
        elif command == "next" and words and active:
            emit(words[0], id=words.pop(0))
        elif command == "ack":
            assert frame["id"] in "abc"
            unacked -= 1
        if has("surplus-sync") and len(words) == 2:
            send(command="error", msg="Python KeyError raised\nKeyError: 'x'")
            send(command="sync")
        if not has("no-sync-for-" + command):
            send(command="sync")


greet()
try:
    spout() if has("spout") else bolt()
except Exception:
    if not has("logs-its-death"):
        raise
    send(command="log", msg=traceback.format_exc())
