"""Calls emit in many ways. "used" must get task ids, and "dropped" must not wait."""

import functools
import sys
import types

import storm
import storm as aliased
from storm import emit

USED, DROPPED, EITHER = ["used"], ["dropped"], ["either"]
IDS = [7, 8]


def dropped(tup, flag):
    storm.emit(DROPPED)
    aliased.emit(DROPPED)
    emit(DROPPED)
    storm.emit(DROPPED, anchors=[tup], stream="default")
    storm.emit([" dropped ".strip().lower()[0:7]])
    storm.emit([f"{'drop'}ped"] if flag else DROPPED, "a" if flag else None)
    storm.emit(flag and DROPPED or DROPPED)
    storm.emit([word for word in DROPPED if word])
    storm.emit([a for a in DROPPED for _ in [b for b in a if b == "r"]])
    storm.emit(*[DROPPED], **{"stream": None})
    for _ in range(2):
        if flag:
            storm.emit(DROPPED)
        else:
            emit(DROPPED)
    try:
        storm.emit(DROPPED)
    finally:
        emit(DROPPED)
    send = storm.emit
    len(DROPPED)
    send(DROPPED)


def wrapper():
    return storm.emit(USED)


def used(flag):
    results = [storm.emit(USED), emit(USED), wrapper(), (lambda: emit(USED))()]
    results.append(([1] + storm.emit(USED))[1:])
    results.extend(map(storm.emit, [USED, USED]))
    results.extend(storm.emit(row) for row in [USED])
    results.extend([emit(row) for row in [USED] if row])
    results.extend(map(emit, [row for row in [USED]]))
    results.append(functools.partial(storm.emit, USED)())
    (results.extend if flag else storm.emit)(map(emit, [USED]) if flag else EITHER)
    (storm.emit if not flag else results.extend)(map(emit, [USED]) if flag else EITHER)
    (storm.emit and results.extend)(map(emit, [USED]))
    storm.emit(USED).extend(map(results.append, map(emit, [USED])))
    storm.emit([results.append(storm.emit(USED)) or "either"])
    impostor = types.SimpleNamespace(emit=results.extend)
    impostor.emit(map(storm.emit, [USED]))
    for call, argument in (storm.emit, EITHER), (results.extend, map(emit, [USED])):
        call(argument)
    return results


def call_global(argument):
    emit(argument)


def rebound():
    global emit
    results = []
    call_global(DROPPED)
    emit = results.extend
    call_global(map(storm.emit, [USED]))
    emit = storm.emit
    return results


class Sites(storm.Bolt):
    def process(self, tup):
        for turn in range(40):  # enough for the interpreter to specialise the calls
            dropped(tup, turn % 2)
            results = used(turn % 2) + rebound()
            assert all(ids == IDS for ids in results), results
        padding = "".join(f"n{i} = {i}.5\n" for i in range(300))  # for EXTENDED_ARG
        exec(padding + "storm.emit(DROPPED)\nassert emit(USED) == IDS", dict(globals()))
        sys.settrace(lambda *_: None)
        dropped(tup, True)
        assert all(ids == IDS for ids in used(True))
        storm.ack(tup)


Sites().run()
