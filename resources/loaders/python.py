"""Stands on PYTHONPATH as `storm`, and becomes the adapter that the script should get.

PYTHONPATH comes before site-packages, so this file looks there itself: an installed
Storm adapter wins over stormhost's. Python 2 must be able to parse it.
"""

import marshal
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def find_installed():
    # type: () -> ModuleSpec | None
    """Return the spec of the `storm` that an import would find without this file."""
    for finder in sys.meta_path:
        spec = finder.find_spec("storm", None) if hasattr(finder, "find_spec") else None
        if spec and spec.origin:
            return spec
    return None


def is_adapter(spec):
    # type: (ModuleSpec) -> bool
    """Tell a Storm adapter from the ORM, and others, of the same name."""
    paths = [str(spec.origin)]
    for folder in filter(os.path.isdir, spec.submodule_search_locations or ()):
        paths += [os.path.join(folder, name) for name in os.listdir(folder)]
    read = getattr(spec.loader, "get_data", None)
    for path in paths:
        if read and path.endswith((".py", ".pyc")):
            source = read(path)
            if b"pidDir" in source or b"BasicBolt" in source:
                return True
    return False


def compiled(path):
    # type: (str) -> CodeType
    """Return the adapter's code. Compiling it takes as long as starting Python, and
    its path changes with each run, so the user's cache keeps it beside its source.
    """
    with open(path, "rb") as file:
        source = file.read()
    key = b"%s %d\n%s" % (sys.version.encode(), len(source), source)
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    cache = os.path.join(
        home, "stormhost", "storm." + str(sys.implementation.cache_tag)
    )
    try:
        with open(cache, "rb") as file:
            if os.fstat(file.fileno()).st_uid == os.geteuid():
                if file.read(len(key)) == key:
                    code = marshal.loads(file.read())  # type: CodeType
                    __import__("_imp")._fix_co_filename(code, path)
                    return code
    except (OSError, EOFError, ValueError, TypeError):
        pass
    code = compile(source, path, "exec")
    if os.path.isabs(cache):
        save(cache, key + marshal.dumps(code))
    return code


def save(path, data):
    # type: (str, bytes) -> None
    """Replace a file of the cache in one step, if the cache can be written."""
    draft = path + "." + os.urandom(8).hex()
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        if os.path.exists(draft):
            os.remove(draft)


def load_ours():
    # type: () -> ModuleType
    module = type(sys)("storm")
    module.__file__ = path = os.path.join(os.path.dirname(HERE), "storm.py")
    module.__spec__ = __spec__
    sys.modules["storm"] = module
    exec(compiled(path), vars(module))
    return module


def share_name(module, spec):
    # type: (ModuleType, ModuleSpec) -> None
    """Keep `from storm.locals import *` working where the ORM is installed."""
    ours = module.__getattr__
    theirs = {}  # type: dict[str, object]

    def lookup(name):
        # type: (str) -> object
        if name.startswith("__") or name in module.__all__:
            return ours(name)
        if not theirs:
            theirs.update(__name__="storm", __package__="storm", __file__=spec.origin)
            exec(spec.loader.get_code("storm"), theirs)  # type: ignore[union-attr]
        return theirs[name] if name in theirs else ours(name)

    vars(module).update(__path__=spec.submodule_search_locations, __getattr__=lookup)


def load():
    # type: () -> None
    supported = tuple(sys.version_info) >= (3, 8)
    path = sys.path[:]
    sys.path[:] = [entry for entry in path if os.path.abspath(entry) != HERE]
    try:
        spec = find_installed() if supported else None
        if supported and not (spec and is_adapter(spec)):
            module = load_ours()
            if spec and spec.submodule_search_locations:
                share_name(module, spec)
            return
        loader = sys.modules.pop("storm")  # Python 2 clears a module that nobody holds
        try:
            __import__("storm")
        except ImportError as error:
            if supported:
                raise
            problem = "%s: stormhost's storm.py needs Python 3.8 or later, and %s is %s"
            error.args = (problem % (error, sys.executable, sys.version.split()[0]),)
            error.msg = error.args[0]
            raise
        finally:
            sys.modules["_storm_loader"] = loader
    finally:
        sys.path[:] = path


TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec  # noqa: F401
    from types import CodeType, ModuleType  # noqa: F401

load()
