"""What a word makes a component do. "once:WORD" does it in one process only."""

import os
import signal
import subprocess
import sys
import time


def first_time(name):
    try:
        os.mkdir("seen-" + name)
    except FileExistsError:
        return False
    return True


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print("hanging", file=sys.stderr, flush=True)
    time.sleep(600)


def spawn():
    """Leave descendants that hold our pipes, one of them in a session of its own."""
    subprocess.Popen(["sleep", "600"])
    subprocess.Popen(["sleep", "600"], start_new_session=True)


def flood():
    for i in range(30000):
        print("chatter", i, file=sys.stderr)


def gush():
    print("gushing", file=sys.stderr)
    print("x" * 1000000)


def chat_and_exit():
    print("all is well", file=sys.stderr, flush=True)
    os._exit(3)


MISHAPS = {
    "raise": lambda: {}["missing"],
    "exit": lambda: os._exit(3),
    "chat-and-exit": chat_and_exit,
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "hang": hang,
    "nap": lambda: time.sleep(0.05),
    "doze": lambda: time.sleep(0.3),
    "sleep": lambda: time.sleep(1.5),
    "spawn": spawn,
    "flood": flood,
    "gush": gush,
    "print": lambda: print("debugging"),
    "glue": lambda: print("debugging", end=""),
    "import": lambda: __import__("no_such_module"),
    "escape": lambda: print("\x1b[2Jwiped", file=sys.stderr),
}


def suffer(word):
    name = word.rstrip("0123456789")
    if name.startswith("once:") and first_time(word):
        name = name[len("once:") :]
    MISHAPS.get(name, lambda: None)()
