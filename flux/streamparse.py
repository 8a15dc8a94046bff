"""Imports a streamparse topology and prints it as JSON, in the keys of a topology file.

Its arguments are the topology's file, the folder of the components, and the env's name.
It must run on whatever Python 3 streamparse does.
"""

import sys

if sys.path[0] == "":  # The working directory, which sparse does not search.
    del sys.path[0]

import ast
import importlib
import json
import os
import traceback
from typing import Any


def find_classes(path: str, source: str) -> "list[Any]":
    from streamparse.dsl.topology import Topology, TopologyType

    folder, name = os.path.split(path)
    name = os.path.splitext(name)[0]
    sys.path += [source, folder]
    module = importlib.import_module(name)
    found = getattr(module, "__file__", None)
    if not (found and os.path.samefile(found, path)):
        raise ImportError(
            f"the name {name} is taken by {module!r}; rename the topology's file"
        )
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, TopologyType) and value is not Topology
    ]
    if not classes:
        raise LookupError("the file has no subclass of streamparse.Topology")
    return list(dict.fromkeys(classes))


def assignment_lines(path: str, cls: Any) -> "dict[int, int]":
    """Return the line of each value that the class assigns, by the value's id."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    return {
        id(vars(cls)[name.id]): name.lineno
        for body in ast.walk(tree)
        if isinstance(body, ast.ClassDef) and body.name == cls.__name__
        for name in ast.walk(body)
        if isinstance(name, ast.Name)
        and isinstance(name.ctx, ast.Store)
        and name.id in vars(cls)
    }


def java_object(thrift: Any) -> "dict[str, Any]":
    if thrift is None:
        return {"className": "(a serialized object)"}
    args = [
        next(v for v in vars(arg).values() if v is not None) for arg in thrift.args_list
    ]
    args = [repr(arg) if isinstance(arg, bytes) else arg for arg in args]
    return {"className": thrift.full_class_name, "constructorArgs": args}


def describe_component(spec: Any, env: str) -> "dict[str, Any]":
    config = json.loads(spec.config)
    component = {
        "id": spec.name,
        "parallelism": spec.par.get(env) if isinstance(spec.par, dict) else spec.par,
        "config": config,
        "outputs": {
            name: list(stream.output_fields) for name, stream in spec.outputs.items()
        },
    }
    # spec() takes no unknown arguments, but Storm passes over unknown config keys.
    for key in ("acks", "stateless", "heartbeats", "activate"):
        if "stormhost." + key in config:
            component[key] = config["stormhost." + key]
    shell = spec.component_object.shell
    if shell is None:
        component.update(java_object(spec.component_object.java_object))
    elif shell.execution_command == "streamparse_run":
        # This flag alone picks the wire format, so a msgpack project needs no edit.
        component["command"] = ["streamparse_run", "-s json " + shell.script]
    else:
        component["command"] = [
            word for word in (shell.execution_command, shell.script) if word
        ]
    return component


def needs_ticks(cls: Any) -> bool:
    from streamparse import BatchingBolt, TicklessBatchingBolt

    return (
        issubclass(cls, BatchingBolt)
        and not issubclass(cls, TicklessBatchingBolt)
        and cls.process is BatchingBolt.process
    )


def describe_stream(spec: Any, stream: Any, thrift: Any) -> "dict[str, Any]":
    kind, value = next(item for item in vars(thrift).items() if item[1] is not None)
    grouping = {"type": kind.upper(), "streamId": stream.streamId}
    if kind == "fields":
        grouping.update({"args": list(value)} if value else {"type": "GLOBAL"})
    elif kind.startswith("custom"):
        custom = java_object(thrift.custom_object)
        grouping.update(type="CUSTOM", customClass=custom)
    return {"from": stream.componentId, "to": spec.name, "grouping": grouping}


def describe(path: str, source: str, env: str) -> "dict[str, Any]":
    classes = find_classes(path, source)
    cls = classes[0]
    lines = assignment_lines(path, cls)
    entries = []
    for spec in cls.specs:
        section = "spouts" if spec.name in cls.thrift_spouts else "bolts"
        values = [(section, describe_component(spec, env))]
        values += [
            ("streams", describe_stream(spec, *item)) for item in spec.inputs.items()
        ]
        entries += [
            {"section": s, "line": lines.get(id(spec), 0), "value": v}
            for s, v in values
        ]
    return {
        "entries": entries,
        "config": cls.config,
        "configLine": lines.get(id(cls.config), 0),
        "classes": [found.__name__ for found in classes],
        "batching": [s.name for s in cls.specs if needs_ticks(s.component_cls)],
    }


def describe_failure(error: BaseException) -> "dict[str, Any]":
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<") and frame.filename != importlib.__file__
    ]
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    return {
        "cause": f"{type(error).__name__}: {error}",
        "module": error.name if isinstance(error, ModuleNotFoundError) else None,
        "python": sys.executable,
        "places": [{"file": file, "line": line} for file, line in places],
        "traceback": "".join(traceback.format_list(frames)),
    }


def main() -> None:
    # Whatever the project prints goes to stderr, out of the answer's way.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    args, sys.argv[1:] = sys.argv[1:], []
    try:
        text = json.dumps(describe(*args), separators=(",", ":"), allow_nan=False)
    except (Exception, SystemExit) as error:
        text = json.dumps({"failure": describe_failure(error)})
    answer.write(text)
    for stream in (answer, sys.stdout, sys.stderr):
        stream.flush()
    os._exit(0)  # Waits for no thread that an import has started.


main()
