"""Write Apache Storm spouts and bolts in Python 3.8 or later.

A drop-in for Apache's storm.py that runs on stormhost and, copied beside a
script, on Apache Storm. It adds batching, thread safety, a ``cleanup`` hook,
``finish()`` and ``Tuple.is_tick_tuple()``, and sends prints to the log.

It is loaded at every start and ``emit`` runs once per tuple. So it imports
little, late and from the C modules, and hot paths are written inline.
"""

from __future__ import annotations

import atexit
import os
import stat
import sys
from _thread import allocate_lock, get_ident, start_new_thread
from time import monotonic, sleep

TYPE_CHECKING = False
if TYPE_CHECKING:
    import json
    import signal as _signal
    import traceback
    from _thread import LockType
    from collections import deque
    from collections.abc import Callable, Iterable, Sequence
    from dis import Instruction
    from threading import RLock
    from types import CodeType, FrameType
    from typing import Any, NoReturn
else:
    import _signal
    from _collections import deque
    from _thread import RLock

# Apache's file has no __all__, so scripts rely on `import *` for its imports too.
# fmt: off
__all__ = [
    "ANCHOR_TUPLE", "MODE", "BasicBolt", "Bolt", "Spout", "Tuple", "ack", "deque",
    "emit", "emitBolt", "emitDirect", "emitSpout", "fail", "finish", "initComponent",
    "json", "json_decode", "json_encode", "log", "logDebug", "logError", "logInfo",
    "logTrace", "logWarn", "os", "pending_commands", "pending_taskids", "readCommand",
    "readMsg", "readTaskIds", "readTuple", "reportError", "rpcMetrics",
    "sendMsgToParent", "sendpid", "sync", "sys", "traceback",
]
# fmt: on

MODE: type | None = None
ANCHOR_TUPLE: Tuple | None = None
pending_commands: deque[Any] = deque()
pending_taskids: deque[list[int]] = deque()

_FLUSH_SECONDS = 0.002  # how long a frame waits for company
_NEXT_SECONDS = 0.01  # how long one `next` command goes on calling nextTuple
_CHUNK = 1 << 14  # more tuples at once would wake the garbage collector
_LARGE = 1 << 17  # from this size on, copying a text costs more than a call per frame


class _HostGone(EOFError):
    """The host has closed a pipe."""


class _Terminated(SystemExit):
    """SIGTERM has come."""


# JSON


def __getattr__(name: str) -> Any:
    """Import `json` and `traceback` for the scripts that ask for them."""
    if name == "json":
        return _json_module()
    if name == "traceback":
        return __import__(name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_json: Any = None


def _json_module() -> Any:
    global _json
    if _json is None:
        try:
            _json = __import__("simplejson")
        except ImportError:
            _json = __import__("json")
    return _json


def json_encode(x: Any) -> str:
    """Encode as Apache's file does. emit tries it on what plain JSON cannot hold."""
    return str(_json_module().dumps(x))


def json_decode(x: str) -> Any:
    """Decode one JSON value. A script may replace it, to decode frames its own way."""
    return _json_module().loads(x)


_own_json_decode = json_decode


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _refuse(value: object) -> NoReturn:
    raise TypeError(type(value).__name__)


_quote: Callable[[str], str]
_pieces: Callable[[Any, int], Iterable[str]]
_scan: Callable[[str, int], tuple[Any, int]]
try:  # `import json` takes longer than all the rest of a start
    _c = __import__("_json")
    _quote = _c.encode_basestring_ascii
    _pieces = _c.make_encoder(None, _refuse, _quote, None, ":", ",", False, False, True)
    _scan = _c.make_scanner(_ScannerSettings)
except (ImportError, AttributeError, TypeError):
    _c = __import__("json")
    _quote = _c.encoder.encode_basestring_ascii
    _pieces = _c.JSONEncoder(separators=(",", ":")).iterencode
    _scan = _c.JSONDecoder().raw_decode


def _encode(value: Any) -> str:
    try:
        return "".join(_pieces(value, 0))
    except (TypeError, RecursionError):
        pass
    return json_encode(value)


def _encode_values(tup: Sequence[Any]) -> str:
    """Encode a tuple, without its brackets."""
    if type(tup) is list and len(tup) == 2:  # the encoder is slow to start
        key, value = tup
        if type(key) is str and type(value) is int:
            return f"{_quote(key)},{value}"
        if type(key) is str and type(value) is str:
            return f"{_quote(key)},{_quote(value)}"
    text = _encode(tup)
    if text[0] == "[":
        return text[1:-1]
    raise TypeError(f"emit takes a list of values, not {type(tup).__name__}")


# Writing. Any thread appends a whole frame to _frames, which is atomic, and then
# calls _arm unless _armed. While _armed is true, a flush is still to come.

_frames: list[str] = []
_armed = True  # sending the pid flushes whatever came before it
_greeted = False
_batching = True
_broken = False
_closing = False
_out_fd = -1
_unsent = bytearray()
_written: list[int] = []
_writing = False
_write_lock = RLock()
_timer_gate: LockType | None = None
_timer_thread = 0
_exit_now = os._exit


def _put(frame: str) -> None:
    _frames.append(frame)
    if not _armed:
        _arm()


def _arm() -> None:
    """Start the flush timer. Waiting here for a blocked write bounds the buffer."""
    global _armed, _timer_gate, _timer_thread
    with _write_lock:
        if _broken and not _closing:
            raise _HostGone("the host no longer reads stdout")
        if not _batching:
            _flush()
            return
        if _timer_gate is None:
            _timer_gate = allocate_lock()
            _timer_thread = start_new_thread(_run_timer, (_timer_gate,))
        elif _timer_gate.locked():
            _timer_gate.release()
        _armed = True


def _run_timer(gate: LockType) -> None:
    global _armed
    while gate.acquire():
        sleep(_FLUSH_SECONDS)
        _armed = False  # stops emitters if another thread's write is blocked
        with _write_lock:
            _armed = False  # and if this one's is
            _flush()


def _flush() -> None:
    """Write the buffer. If a signal handler raises, the next flush resumes."""
    global _writing, _broken
    with _write_lock:
        if _writing or not (_frames or _unsent):
            return
        try:
            _writing = True
            _claim_stdout()
            count = len(_frames)
            data = "".join(_frames[:count]).encode()
            _unsent[len(_unsent) :] = data
            del _frames[:count]
            while _unsent:
                if not _written:  # one C call, so no handler runs before the store
                    _written.extend(map(os.write, (_out_fd,), (_unsent,)))
                del _unsent[: _written[0]], _written[0]
        except BrokenPipeError:
            _broken = True
            _unsent.clear()
        finally:
            _writing = False


def _stop_batching() -> None:
    global _batching, _armed
    _batching = _armed = False
    _flush()


def _flush_and_exit(status: int) -> NoReturn:
    try:
        _flush()
    finally:
        _exit_now(status)


def _after_fork() -> None:
    """Leave the buffer to the parent. A fork has no timer, so it does not batch."""
    global _write_lock, _writing, _unsent
    _write_lock, _writing, _unsent = RLock(), False, bytearray()
    del _frames[:], _written[:]
    _stop_batching()


def _claim_stdout() -> None:
    """Move the frames to a private descriptor, and point descriptor 1 at stderr."""
    global _out_fd
    if _out_fd >= 0:
        return
    _out_fd = os.dup(1)
    os.dup2(2, 1)
    os.environ["STORM_ADAPTER_PID"] = str(os.getpid())
    os._exit = _flush_and_exit
    _set_up_prints(line_buffering=True)
    _set_up_prints(encoding="utf-8", errors="backslashreplace")


def _set_up_prints(**settings: Any) -> None:
    """Flush what has been printed, and change how the rest is written."""
    streams: tuple[Any, ...] = sys.stdout, sys.__stdout__
    for stream in streams:
        try:
            stream.flush()
            stream.reconfigure(**settings)
        except (AttributeError, ValueError, OSError):
            pass  # it has been replaced or closed, or was a file


def _started_by_host() -> bool:
    """Tell a component from a test, a terminal or a component's own subprocess."""
    if "STORM_ADAPTER_PID" in os.environ or sys.stdout is not sys.__stdout__:
        return False
    try:
        return all(stat.S_ISFIFO(os.fstat(fd).st_mode) for fd in (0, 1))
    except OSError:
        return False


# Reading. A thread that needs a frame reads for all, unless another already does.

_MAX_SENDERS = 16  # each costs _queue_tuples a pass over the text
_inbox: deque[Any] = deque()  # frames, or once _in_bolt_loop their Tuples
_in_bolt_loop = False
_replies: deque[list[int]] = deque()  # task ids that no emit waits for
_askers: deque[deque[list[int]]] = deque()  # where each reply still to come goes
_partial = bytearray()
_keeps_large_blocks = False
_reading = False
_sleepers: list[LockType] = []
_read_lock = allocate_lock()
_wait_for_stdin: Callable[[], None] | None = None


def _wait(queue: deque[Any], other: Sequence[Any] = ()) -> None:
    """Flush, then block until one of the queues holds a frame."""
    global _reading
    if _greeted:
        _flush()
    while not (queue or other):
        gate, my_turn = None, False
        try:
            with _read_lock:
                if _reading:
                    gate = allocate_lock()
                    gate.acquire()
                    _sleepers.append(gate)
                else:
                    _reading = my_turn = True
            if queue or other:
                return
            if gate:
                gate.acquire()
            else:
                _receive()
        finally:
            if my_turn:
                with _read_lock:
                    _reading = False
                    while _sleepers:
                        _sleepers.pop().release()


def _receive() -> None:
    """Read once, and queue the frames that this completes."""
    searched = max(len(_partial) - 4, 0)
    if _wait_for_stdin:
        _wait_for_stdin()
    chunk = os.read(0, _CHUNK if searched < _CHUNK else 1 << 16)
    if not chunk:
        raise _HostGone("Read EOF from stdin")
    _partial.extend(chunk)
    end = _partial.rfind(b"\nend\n", searched) if b"\n" in chunk else -1
    if end < 0:
        return
    text = _partial[:end].decode()
    del _partial[: end + 5]
    if end >= _LARGE:
        _keep_large_blocks()
    elif _in_bolt_loop and not _askers and _queue_tuples(text):
        return
    for frame in _parse(text):
        if type(frame) is list:
            (_askers.popleft() if _askers else _replies).append(frame)
        else:
            _inbox.append(_as_tuple(frame) if _in_bolt_loop else frame)


def _keep_large_blocks() -> None:
    """Stop glibc from returning each large text to the system, to fault it in again.

    It keeps blocks up to the size of the largest one freed. This one is never touched.
    """
    global _keeps_large_blocks
    if not _keeps_large_blocks:
        _keeps_large_blocks = True
        bytes(16 << 20)


def _queue_tuples(text: str) -> bool:
    """Queue a run of tuple frames without making a dict of each, if it can be done.

    Frames from one sender share all between their id and their values. With that
    replaced by a number, the run is one flat array. A replacement inside a value,
    or any other frame, makes the array invalid: it is never misread.
    """
    if len(text) < 1024 or text[:6] != '{"id":' or json_decode is not _own_json_decode:
        return False
    flat = "[" + text[6:-1].replace('}\nend\n{"id":', ",") + "]"
    senders: list[tuple[str, str, int]] = []
    start = flat.find(',"comp":')
    try:
        while start >= 0 and len(senders) < _MAX_SENDERS:
            shared = flat[start : flat.index(',"tuple":', start) + 9]
            sender = _scan("{" + shared[1:] + "0}", 0)[0]
            flat = flat.replace(shared, f",{len(senders)},")
            senders.append((sender["comp"], sender["stream"], sender["task"]))
            start = flat.find(',"comp":', start)
        items = iter(_scan(flat, 0)[0])
    except Exception:
        return False
    new, queue = object.__new__, _inbox.append
    for id, number, values in zip(items, items, items):
        tup = new(Tuple)  # half the cost of calling the class
        tup.id = id
        tup.component, tup.stream, tup.task = senders[number]
        tup.values = values
        queue(tup)
    return True


def _as_tuple(msg: dict[str, Any]) -> Tuple:
    if msg.get("command") == "cleanup":
        return _CLEANUP
    return Tuple(msg["id"], msg["comp"], msg["stream"], msg["task"], msg["tuple"])


def _as_frame(item: Any) -> Any:
    """Undo _as_tuple, for a bolt that reads frames from inside the run loop."""
    if item is _CLEANUP:
        return {"command": "cleanup"}
    if not isinstance(item, Tuple):
        return item
    fields = item.id, item.component, item.stream, item.task, item.values
    return dict(zip(("id", "comp", "stream", "task", "tuple"), fields))


def _parse(text: str) -> list[Any]:
    if json_decode is _own_json_decode:
        try:
            frames: list[Any] = []
            at = 0
            while len(text) - at >= _LARGE:  # in place, with no search and no copy
                frame, at = _scan(text, at)
                frames.append(frame)
                at = text.index("\nend\n", at) + 5 if at < len(text) else at
            rest = text[at:].replace("\nend\n", ",")
            frames += _scan(f"[{rest}]", 0)[0]
            return frames
        except Exception:
            pass  # json_decode says what is wrong, and in which frame
    return [json_decode(frame) for frame in text.split("\nend\n")]


def _ask(frame: str, queue: deque[list[int]]) -> None:
    """Send an emit whose task ids are to go to queue."""
    with _write_lock:
        _askers.append(queue)
        _frames.append(frame)


# Is the result of emit used? Waiting for task ids costs a round trip, so emit skips
# it where the caller's bytecode is the statement `name.attr(...)` and that name is
# emit itself. A call followed by POP_TOP is not enough: think of
# `results.extend(map(emit, rows))`. Whatever is not understood counts as a use.

_sites: dict[tuple[int, int], tuple[CodeType, list[str]]] = {}
_dotted_sites: dict[int, CodeType] = {}  # `storm.emit(...)`, by bytecode offset
_bare_sites: dict[int, CodeType] = {}  # `emit(...)`, a global that may be rebound
_MAX_SITES = 4096
_getframe = sys._getframe


def _discards_result(caller: FrameType) -> bool:
    code, offset = caller.f_code, caller.f_lasti
    site = _sites.get((id(code), offset))
    if site is None:
        if len(_sites) >= _MAX_SITES:
            _sites.clear()
        try:
            site = code, _discarded_callee(code, offset)
        except Exception:
            site = code, []
        _sites[id(code), offset] = site
    if not site[1]:
        return False
    load, name, *attributes = site[1]
    is_global = load == "LOAD_GLOBAL"
    scope = caller.f_globals if is_global else caller.f_locals
    callee = root = scope.get(name)
    for attribute in attributes:
        callee = vars(callee).get(attribute) if type(callee) is type(sys) else None
    if callee is not _emit:
        return False
    if is_global and attributes == ["emit"] and vars(root) is globals():
        _dotted_sites[offset] = code
    elif is_global and not attributes and name == "emit":
        _bare_sites[offset] = code
    return True


def _discarded_callee(code: CodeType, offset: int) -> list[str]:
    """Return [load opcode, name, *attributes] of a call statement, or else []."""
    import dis

    if sys.implementation.name != "cpython":
        return []
    ops = list(dis.get_instructions(code))
    call = max(i for i, op in enumerate(ops) if op.offset <= offset)
    if not ops[call].opname.startswith("CALL") or ops[call + 1].opname != "POP_TOP":
        return []
    steps = _statement(ops[: call + 1])
    if steps[-1][0].opname == "PRECALL":
        steps.pop()
    path: list[str] = []
    callee_height = 0
    while steps:
        op, height = steps[0]
        if callee_height and op.is_jump_target:
            return []
        if op.opname in ("LOAD_ATTR", "LOAD_METHOD") and path:
            path.append(op.argval)
        elif op.opname in _NAME_LOADS and not path:
            path = [op.opname, op.argval]
        elif op.opname not in ("PUSH_NULL", "EXTENDED_ARG"):
            break
        callee_height = height
        del steps[0]
    for op, height in steps:  # the arguments must leave the callee alone
        only_pops = "JUMP" in op.opname or op.opname in _NO_RESULT
        if height < callee_height + (not only_pops):
            return []
        if op.opname.startswith("STORE") and op.argval == path[1]:
            return []
    return path


_NAME_LOADS = (
    "LOAD_GLOBAL",
    "LOAD_NAME",
    "LOAD_DEREF",
    "LOAD_FAST",
    "LOAD_FAST_CHECK",
    "LOAD_FAST_BORROW",
)
_NO_RESULT = ("POP_TOP", "NOP", "NOT_TAKEN", "EXTENDED_ARG")


def _statement(ops: list[Instruction]) -> list[tuple[Instruction, int]]:
    """Walk back from the call that ends ops to where the stack was empty.

    Return the instructions between, each with the stack's height after it.
    """
    import dis

    call = ops.pop()
    height = 1 - dis.stack_effect(call.opcode, call.arg)
    before = {call.offset: height}
    steps = []
    in_loop = False
    for op in reversed(ops):
        jumps = op.opcode in dis.hasjrel or op.opcode in dis.hasjabs
        taken = jumps and op.argval in before
        if (jumps and not taken) or (
            in_loop and not (taken and op.opname == "FOR_ITER")
        ):
            in_loop = True  # a comprehension's body stays above its iterator
            continue
        in_loop = False
        if taken:
            height = before[op.argval]
        steps.append((op, height))
        if op.opname not in ("EXTENDED_ARG", "NOP"):
            height -= dis.stack_effect(op.opcode, op.arg, jump=taken)
        if height <= 0:
            break
        before[op.offset] = height
    if height != 0:
        raise ValueError("not a statement")
    return steps[::-1]


# The functions that scripts call

_QUIET = '{"command":"emit","need_task_ids":false,'
_NO_IDS: list[int] = []
_anchored: tuple[Tuple | None, str] = (None, "")  # an anchor, and its emits' head
_emitted = 0
_finished = False
_extended = False


def emit(
    tup: Sequence[Any],
    stream: str | None = None,
    anchors: Any = None,
    directTask: int | None = None,
    id: Any = None,
) -> list[int]:
    """Emit a tuple, and return the ids of the tasks that receive it.

    In a bolt it is emit(tup, stream, anchors), in a spout emit(tup, stream, id).
    The values are encoded at once. It waits for the host only if the caller may
    use the result.
    """
    global _emitted
    if type(tup) is list and len(tup) == 1 and type(tup[0]) is str:
        values = _quote(tup[0])
    else:
        values = _encode_values(tup)

    try:
        caller = _getframe(1)
    except ValueError:  # emit is a thread's own function
        return _emit_and_wait(values, stream, anchors, directTask, id)
    if directTask is not None or (
        _dotted_sites.get(caller.f_lasti) is not caller.f_code
        and not (
            _bare_sites.get(caller.f_lasti) is caller.f_code
            and caller.f_globals.get("emit") is _emit
        )
        and not _discards_result(caller)
    ):
        return _emit_and_wait(values, stream, anchors, directTask, id)

    # No call stands between reading ANCHOR_TUPLE and the append, so another
    # thread's emit cannot land behind the ack of its anchor.
    route = "" if stream is None else f'"stream":{_encode_name(stream)},'
    anchor, head = _anchored
    if anchor is not ANCHOR_TUPLE or not head:
        if MODE is Bolt:
            head = _QUIET + _anchors_field(anchors)
        elif MODE is Spout and type(id) is int:
            _emitted += 1
            head = f'{_QUIET}"id":{id},'
        else:
            head = _QUIET + _link(anchors, id)
    _frames.append(f'{head}{route}"tuple":[{values}]}}\nend\n')
    if not _armed:
        _arm()
    return _NO_IDS


_emit = emit
_NOT_RUNNING = "storm.emit needs a running spout or bolt: call its run() first"


def _encode_name(name: Any) -> str:
    return _quote(name) if type(name) is str else _encode(name)


def _id_field(id: Any) -> str:
    if type(id) is str:
        return f'"id":{_quote(id)},'
    return "" if id is None else f'"id":{_encode(id)},'


def _anchors_field(anchors: Iterable[Tuple] | None) -> str:
    anchor: Any = ANCHOR_TUPLE
    if anchor is None:
        if anchors is None:
            return '"anchors":[],'
        if type(anchors) is not list or len(anchors) != 1:
            return f'"anchors":{_encode([each.id for each in anchors])},'
        anchor = anchors[0]
    id = anchor.id
    return f'"anchors":[{_quote(id) if type(id) is str else _encode(id)}],'


def _link(anchors: Any, id: Any) -> str:
    """Return the field that puts an emit in its trees."""
    global _emitted
    if MODE is Bolt:
        return _anchors_field(anchors)
    if MODE is not Spout:
        raise RuntimeError(_NOT_RUNNING)
    _emitted += 1
    return _id_field(anchors if id is None else id)


def _send_emit(
    values: str, stream: Any, link: str, task: Any, queue: deque[list[int]]
) -> None:
    """Send an emit. Unless it is direct, its task ids will go to queue."""
    route = "" if stream is None else f'"stream":{_encode_name(stream)},'
    if task is not None:
        route += f'"task":{_encode(task)},'
    frame = f'{{"command":"emit",{route}{link}"tuple":[{values}]}}\nend\n'
    if task:
        _frames.append(frame)
    else:
        _ask(frame, queue)


def _emit_and_wait(
    values: str, stream: Any, anchors: Any, task: Any, id: Any
) -> list[int]:
    reply: deque[list[int]] = deque()
    _send_emit(values, stream, _link(anchors, id), task, reply)
    if task:
        _put("")
        return [task]
    _wait(reply)
    return reply[0]


def emitDirect(
    task: int,
    tup: Sequence[Any],
    stream: str | None = None,
    anchors: Any = None,
    id: Any = None,
) -> None:
    """Emit a tuple to one task. The other arguments are those of emit."""
    _emit_and_wait(_encode_values(tup), stream, anchors, task, id)


def emitBolt(
    tup: Sequence[Any],
    stream: str | None = None,
    anchors: Iterable[Tuple] | None = None,
    directTask: int | None = None,
) -> None:
    """Emit from a bolt, and leave the task ids for readTaskIds."""
    _send_emit(
        _encode_values(tup), stream, _anchors_field(anchors), directTask, _replies
    )
    _put("")


def emitSpout(
    tup: Sequence[Any],
    stream: str | None = None,
    id: Any = None,
    directTask: int | None = None,
) -> None:
    """Emit from a spout, and leave the task ids for readTaskIds."""
    global _emitted
    _send_emit(_encode_values(tup), stream, _id_field(id), directTask, _replies)
    _emitted += 1
    _put("")


def ack(tup: Tuple) -> None:
    """Finish an input."""
    try:
        id = _quote(tup.id)
    except TypeError:
        id = _encode(tup.id)
    _frames.append(f'{{"command":"ack","id":{id}}}\nend\n')
    if not _armed:
        _arm()


def fail(tup: Tuple) -> None:
    """Fail an input, and so every tree that it belongs to."""
    sendMsgToParent({"command": "fail", "id": tup.id})


def finish() -> None:
    """End a spout's input: nextTuple is not called again, but ack and fail are."""
    global _finished
    if MODE is not Spout:
        raise RuntimeError("storm.finish is for a running spout")
    if _extended and not _finished:
        _put('{"command":"finish"}\nend\n')
    _finished = True


def sync() -> None:
    """Send `sync` at once. The run loops do this for you."""
    _frames.append('{"command":"sync"}\nend\n')
    _flush()


def reportError(msg: object) -> None:
    """Report an error. It neither fails a tuple nor stops the component."""
    sendMsgToParent({"command": "error", "msg": str(msg)})


def log(msg: object, level: int = 2) -> None:
    """Write to the host's log. Levels run from 0, trace, to 4, error."""
    sendMsgToParent({"command": "log", "msg": str(msg), "level": level})


def logTrace(msg: object) -> None:
    log(msg, 0)


def logDebug(msg: object) -> None:
    log(msg, 1)


def logInfo(msg: object) -> None:
    log(msg, 2)


def logWarn(msg: object) -> None:
    log(msg, 3)


def logError(msg: object) -> None:
    log(msg, 4)


def rpcMetrics(name: str, params: Any) -> None:
    """Update a metric."""
    sendMsgToParent({"command": "metrics", "name": name, "params": params})


def sendMsgToParent(msg: dict[str, Any]) -> None:
    """Send any frame."""
    global _greeted, _armed
    frame = _encode(msg) + "\nend\n"
    if "pid" in msg and not _greeted:
        _frames.insert(0, frame)  # Storm dies of any frame before this one
        _greeted, _armed = True, False
        _flush()
    elif (
        msg.get("command") == "emit"
        and msg.get("need_task_ids") is not False
        and not msg.get("task")
    ):
        _ask(frame, _replies)
        _put("")
    else:
        _put(frame)


def sendpid(heartbeatdir: str) -> None:
    """Answer the handshake."""
    _send_pid(heartbeatdir, {})


def _send_pid(directory: str, extra: dict[str, Any]) -> None:
    pid = os.getpid()
    open(os.path.join(directory, str(pid)), "wb").close()
    sendMsgToParent({"pid": pid, **extra})


def initComponent() -> list[Any]:
    """Do the handshake for a script with its own loop, and return [conf, context]."""
    setup = readMsg()
    sendpid(setup["pidDir"])
    return [setup["conf"], setup["context"]]


def readMsg() -> Any:
    """Return the next frame of either kind."""
    if not (_replies or _inbox):
        _wait(_replies, _inbox)
    return _as_frame((_replies or _inbox).popleft())


def readTaskIds() -> list[int]:
    """Return the task ids of the oldest emitBolt or emitSpout not yet asked about."""
    if not (pending_taskids or _replies):
        _wait(_replies)
    return (pending_taskids or _replies).popleft()


def readCommand() -> Any:
    """Return the next frame that is not a list of task ids."""
    if not (pending_commands or _inbox):
        _wait(_inbox)
    return _as_frame((pending_commands or _inbox).popleft())


def readTuple() -> Tuple:
    """Return a bolt's next input, which may be a heartbeat."""
    return _as_tuple(readCommand())


class Tuple:
    """A bolt's input."""

    def __init__(
        self, id: str, component: str, stream: str, task: int, values: list[Any]
    ) -> None:
        self.id = id
        self.component = component
        self.stream = stream
        self.task = task
        self.values = values

    def __repr__(self) -> str:
        fields = "".join(f" {k}={v!r}" for k, v in sorted(vars(self).items()))
        return f"<{type(self).__name__}{fields}>"

    def is_heartbeat_tuple(self) -> bool:
        return self.task == -1 and self.stream == "__heartbeat"

    def is_tick_tuple(self) -> bool:
        return self.task == -1 and self.stream == "__tick"


_CLEANUP = Tuple("", "__system", "__cleanup", -1, [])


# Components


class _Component:
    def cleanup(self) -> None:
        """Finish. It is called once, at an orderly end; its prints are results."""


class _BoltBase(_Component):
    def initialize(self, stormconf: dict[str, Any], context: dict[str, Any]) -> None:
        """Prepare. It is called once, after the handshake."""


class Bolt(_BoltBase):
    """A bolt that anchors and acks by hand."""

    def process(self, tuple: Tuple) -> None:
        """Handle an input or a tick. An exception ends the bolt."""

    def run(self) -> None:
        """Serve the host until it is done."""
        _run(self, Bolt, _bolt_loop)


class BasicBolt(_BoltBase):
    """A bolt whose emits are anchored to its input, which is then acked."""

    def process(self, tuple: Tuple) -> None:
        """Handle an input or a tick. An exception fails it, and the bolt goes on."""

    def run(self) -> None:
        """Serve the host until it is done."""
        _run(self, Bolt, _basic_bolt_loop)


class Spout(_Component):
    """A source of tuples."""

    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        """Prepare. It is called once, after the handshake."""

    def activate(self) -> None:
        """Start emitting."""

    def deactivate(self) -> None:
        """Stop emitting."""

    def nextTuple(self) -> None:
        """Emit any number of tuples."""

    def ack(self, id: Any) -> None:
        """Hear that the tuple emitted with id has been fully processed."""

    def fail(self, id: Any) -> None:
        """Hear that the tuple emitted with id has failed or timed out."""

    def finish(self) -> None:
        """End the input: nextTuple is not called again, but ack and fail are."""
        finish()

    def run(self) -> None:
        """Serve the host until it is done."""
        _run(self, Spout, _spout_loop)


def _next_input() -> Tuple:
    """Wait for a bolt's next input."""
    if not (pending_commands or _inbox):
        _wait(_inbox)
    tup: Tuple = (
        _as_tuple(pending_commands.popleft()) if pending_commands else _inbox.popleft()
    )
    return tup


def _bolt_loop(bolt: Bolt) -> None:
    while True:
        tup = _inbox.popleft() if _inbox and not pending_commands else _next_input()
        if tup.task == -1:
            if tup is _CLEANUP:
                return
            if tup.is_heartbeat_tuple():
                _answer_heartbeat()
                continue
        bolt.process(tup)


def _basic_bolt_loop(bolt: BasicBolt) -> None:
    global ANCHOR_TUPLE, _anchored
    while True:
        tup = _inbox.popleft() if _inbox and not pending_commands else _next_input()
        if tup.task == -1:
            if tup is _CLEANUP:
                return
            if tup.is_heartbeat_tuple():
                _answer_heartbeat()
                continue
        id = _quote(tup.id)
        _anchored = tup, f'{_QUIET}"anchors":[{id}],'
        ANCHOR_TUPLE = tup
        try:
            bolt.process(tup)
        except _HostGone:
            raise
        except Exception:
            ANCHOR_TUPLE = None
            _report_exception()
            fail(tup)
            continue
        ANCHOR_TUPLE = None
        _frames.append(f'{{"command":"ack","id":{id}}}\nend\n')
        if not _armed:
            _arm()


def _answer_heartbeat() -> None:
    alarm_set = any(_signal.getitimer(_signal.ITIMER_REAL))
    if _extended and not (alarm_set or _has_other_threads()):
        _frames.append('{"command":"sync","idle":true}\nend\n')
        _flush()
    else:
        sync()


def _has_other_threads() -> bool:
    return bool(sys._current_frames().keys() - {get_ident(), _timer_thread})


def _spout_loop(spout: Spout) -> None:
    while True:
        msg = readCommand()
        command = msg["command"]
        if command == "next":
            _next(spout, msg.get("count", 1))
        elif command in ("ack", "fail"):
            hook = getattr(spout, command)
            for id in msg["ids"] if "ids" in msg else (msg["id"],):
                hook(id)
        elif command in ("activate", "deactivate"):
            getattr(spout, command)()
        elif command == "cleanup":
            return
        _frames.append('{"command":"sync"}\nend\n')
        if _inbox and not _armed:  # otherwise readCommand flushes
            _arm()


def _next(spout: Spout, count: int) -> None:
    goal, deadline = _emitted + count, monotonic() + _NEXT_SECONDS
    while not _finished:
        before = _emitted
        spout.nextTuple()
        if not before < _emitted < goal or monotonic() > deadline:
            return


# From start to end


def _run(component: Any, mode: type, loop: Callable[[Any], None]) -> None:
    global MODE, _extended, _in_bolt_loop, _closing
    MODE = mode
    _claim_stdout()
    setup = readMsg()
    _extended = "stormhost" in setup
    _in_bolt_loop = mode is Bolt
    if _in_bolt_loop:  # a host that does not wait for the pid may have sent more
        _inbox.extend([_as_tuple(_inbox.popleft()) for _ in range(len(_inbox))])
    hook = _cleanup_hook(component)
    if hook or mode is Spout:  # a bolt's unsent frames are of tuples it never acked
        _catch_sigterm()
    due = None  # the hook, once there is something to clean up
    try:
        try:
            accept = {"stormhost": {"cleanup": bool(hook)}} if _extended else {}
            _send_pid(setup["pidDir"], accept)
            component.initialize(setup["conf"], setup["context"])
            due = hook
            loop(component)
        except _HostGone:
            pass
        _closing = True  # SIGTERM often comes with EOF
    except _Terminated:
        _close(due)
        if _has_other_threads():  # they would keep the process alive
            _flush_and_exit(0)
        raise
    except SystemExit as end:
        if due and mode is Spout and not end.code:
            _close(due)
        raise
    except Exception:
        _release_sigterm()
        _report_exception()
        return
    finally:
        _flush()
    _close(due)


def _cleanup_hook(component: Any) -> Callable[[], object] | None:
    """Return the user's cleanup, unless it needs arguments: then it is a helper."""
    hook = component.cleanup
    function = getattr(hook, "__func__", hook)
    if function is _Component.cleanup or not callable(hook):
        return None
    if hasattr(function, "__code__"):
        given = len(function.__defaults__ or ()) + (function is not hook)
        if function.__code__.co_argcount > given:
            return None
    return hook  # type: ignore[no-any-return]


def _catch_sigterm() -> None:
    if _signal.getsignal(_signal.SIGTERM) == _signal.SIG_DFL:
        try:
            _signal.signal(_signal.SIGTERM, _on_sigterm)
        except ValueError:
            return  # only the main thread may
        os.register_at_fork(after_in_child=_release_sigterm)
        _wake_on_signals()


def _wake_on_signals() -> None:
    """Let no signal that comes just before a read blocks wait for that read to end."""
    global _wait_for_stdin
    import select

    source, sink = os.pipe()
    os.set_blocking(sink, False)
    previous = _signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
    if previous >= 0:
        _signal.set_wakeup_fd(previous)
    poll = select.poll()
    poll.register(0, select.POLLIN)
    poll.register(source, select.POLLIN)

    def wait() -> None:
        while all(fd == source for fd, _ in poll.poll()):
            os.read(source, _CHUNK)

    _wait_for_stdin = wait


def _release_sigterm() -> None:
    if _signal.getsignal(_signal.SIGTERM) is _on_sigterm:
        _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)


def _on_sigterm(signum: int, frame: FrameType | None) -> None:
    if not _closing:
        raise _Terminated(0)


def _report_exception() -> None:
    reportError(__import__("traceback").format_exc())
    _flush()


def _close(hook: Callable[[], object] | None) -> None:
    global _closing, ANCHOR_TUPLE
    _closing, ANCHOR_TUPLE = True, None
    try:
        if hook:
            _call_with_output(hook)
        if _extended:
            _put('{"command":"closed"}\nend\n')
    except Exception:
        _report_exception()
        sys.exit(1)
    finally:
        _flush()
        _release_sigterm()


def _call_with_output(hook: Callable[[], object]) -> None:
    """Call hook, and pass what it writes to descriptor 1 to _output."""
    source, sink = os.pipe()
    last = os.urandom(16)  # EOF will not do: a subprocess may keep the pipe open
    done = allocate_lock()
    done.acquire()
    start_new_thread(_forward_output, (source, last, done))
    _set_up_prints(line_buffering=False)
    os.dup2(sink, 1)
    try:
        hook()
    finally:
        _set_up_prints(line_buffering=True)
        os.dup2(2, 1)
        os.write(sink, last)
        os.close(sink)
        done.acquire()


def _forward_output(source: int, last: bytes, done: LockType) -> None:
    decoder = __import__("codecs").getincrementaldecoder("utf-8")("replace")
    found = b""
    try:
        while not found:  # a read empties the pipe, so it never splits `last`
            data, found, _ = os.read(source, 1 << 20).partition(last)
            text = decoder.decode(data, bool(found))
            if text:
                _output(text)
    finally:
        done.release()


def _output(text: str) -> None:
    if _extended:
        sendMsgToParent({"command": "output", "msg": text})
        return
    try:
        with open(2, "wb", closefd=False) as log:
            log.write(text.encode())
    except OSError:
        pass  # Storm closes stderr as it sends SIGTERM, and the cleanup must go on


atexit.register(_stop_batching)
os.register_at_fork(after_in_child=_after_fork)
if _started_by_host():
    _claim_stdout()
