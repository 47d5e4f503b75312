"""The package's ways of compiling a function. Only this module needs numba.

Where numba can't be had, as in a browser, each of them leaves its function as plain Python.
"""

import atexit
import hashlib
import operator
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

try:
    import numba
    from llvmlite.binding import ffi
    from numba import extending, types
    from numba.core import caching, codegen, compiler, event

    COMPILES = not numba.config.DISABLE_JIT
except ModuleNotFoundError:
    COMPILES = False

SOURCE_ROOT = Path(__file__).parent.parent
IMPORT = re.compile(r"^from (mcsupport[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
COMPILER_THREAD = "mcsupport compiler"
NO_C_ENTRY = {"no_cfunc_wrapper": True}  # nothing calls us from C, and it takes time to compile
_built_in: dict[int, Any] = {}


if COMPILES:

    class _UnoptimizedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
        """Holds a function's intermediate code for its callers, and makes no machine code."""

        codegen = SimpleNamespace(set_env=lambda name, environment: None)

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

    class _InnerPipeline(compiler.Compiler):  # type: ignore[misc]
        """Leaves optimizing to the outermost function. numba would repeat it at every level."""

        def compile_extra(self, function: Any) -> Any:
            generator = self.state.targetctx.codegen()
            self.state.library = _UnoptimizedLibrary(generator, function.__qualname__)
            return super().compile_extra(function)

    #: Options for a function that only compiled code ever calls in its compiled form.
    INNER = {"pipeline_class": _InnerPipeline, "no_cpython_wrapper": True}


def njit[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """``numba.njit``."""
    return cast(Function, numba.njit(**NO_C_ENTRY, **options)(function)) if COMPILES else function


def is_jitted(function: Any) -> bool:
    """Whether a function carries ``numba.njit``."""
    return COMPILES and bool(extending.is_jitted(function))


def overload[Function: Callable[..., Any]](
    function: Callable[..., Any],
) -> Callable[[Function], Function]:
    """Marks what compiled code is to use for ``function``, given the types of its arguments."""
    return cast(Any, extending.overload(function, strict=False)) if COMPILES else lambda same: same


def is_tuple(numba_type: Any) -> bool:
    """For use within an ``overload``."""
    return isinstance(numba_type, types.BaseTuple)


def jitable[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    """Plain Python when Python calls it, and compiled when compiled code does."""
    if COMPILES:
        extending.register_jitable(inline="never", **NO_C_ENTRY, **INNER, **options)(function)
    return function


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """``jitable``, and built into its compiled callers, which saves the cost of a call."""
    return jitable(function, forceinline=True)


def without_refcounts[Function: Callable[..., Any]](function: Function) -> Function:
    """``jitable``, for code that makes no arrays and so need not count references to them."""
    return jitable(function, _nrt=False)


def with_refcounts[Function: Callable[..., Any]](function: Function, counting: bool) -> Function:
    """For compiled callers only: inlined, and counting references to arrays or not."""
    source = getattr(function, "py_func", function)
    return njit(source, _nrt=counting, forceinline=True, **INNER) if COMPILES else function


def built_in[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a fixed part of the package that makes no arrays. Loops over these are cached."""
    _built_in[id(function)] = function
    return function


def compiled_move[Function: Callable[..., Any]](function: Function) -> Function:
    """``numba.njit``, for a built-in problem's ``propose`` or ``apply``."""
    return cast(Function, built_in(_pickled_by_name(njit(function))))


def _pickled_by_name(compiled: Any) -> Any:
    """numba pickles a function's code, so a worker would compile a copy and miss the cache."""
    compiled.__reduce_ex__ = lambda protocol: compiled.__name__
    return compiled


def is_built_in(function: Any) -> bool:
    """By identity: a name can be borrowed, as ``functools.wraps`` does."""
    return id(function) in _built_in


def _if_there_is_room(save: Callable[..., None], *entry: Any) -> None:
    with suppress(OSError):  # a full disk only means compiling again next time
        save(*entry)


def cached_on_disk[Function: Callable[..., Any]](
    function: Function, callees: Iterable[Any] = ()
) -> Function:
    """Compile a function once per machine, or once per process if nothing can be written.

    numba's cache watches only the function's own file, and would run old code after an edit to
    something that it calls. So the name that it is cached under holds a digest of all the source
    that it can reach: its module, those of ``callees``, and whatever they import.
    """
    if not COMPILES:
        return function
    modules = frozenset(each.__module__ for each in (function, *callees))
    function.__qualname__ += "_" + _digest_of_imports(modules)
    compiled = _pickled_by_name(njit(function, nogil=True))
    with suppress(RuntimeError):  # numba found no folder to write to
        compiled._cache = caching.FunctionCache(function)
        compiled._cache.save_overload = partial(_if_there_is_room, compiled._cache.save_overload)
    compiled._compile_for_args = partial(in_background, compiled._compile_for_args)
    return cast(Function, compiled)


def in_background(work: Callable[..., Any], *arguments: Any) -> Any:
    """``work(*arguments)``, in another thread, while this one listens for Ctrl-C.

    The compiler is deaf to it for seconds at a time, and may lose it or garble it. After Ctrl-C the
    work goes on, so a second try finds it done. This is not for users' functions: numba imports
    their module, and would wait forever if that module's own import were waiting here.
    """
    if not COMPILES:
        return work(*arguments)
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name=COMPILER_THREAD, daemon=True)
    thread.start()
    while not wait([outcome], 0.1).done:  # on Windows, a wait with no end can't be interrupted
        pass
    return outcome.result()


@contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Calls ``announce`` once, if the compiler starts within the block."""
    if not COMPILES:
        yield
        return
    once = cache(announce)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            once()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@atexit.register
def _halt_the_compiler() -> None:
    """LLVM would crash if the process tidied it away while a thread was inside it."""
    dies_at_once = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    if not dies_at_once and any(each.name == COMPILER_THREAD for each in threading.enumerate()):
        ffi.lib._lock.__enter__()


def source_digest(paths: Iterable[Path]) -> str:
    """A fingerprint that changes with any edit to these files."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


@cache
def _digest_of_imports(modules: frozenset[str]) -> str:
    paths, waiting = set(), list(modules)
    while waiting:
        path = SOURCE_ROOT / (waiting.pop().replace(".", "/") + ".py")
        if path not in paths:
            paths.add(path)
            waiting += _imports(path)
    return source_digest(filter(Path.is_file, paths))


@cache
def _imports(path: Path) -> list[str]:
    """The package's modules that a file imports, among other names that are not modules."""
    found = IMPORT.findall(path.read_text("utf-8")) if path.is_file() else []
    members = [f"{parent}.{name}" for parent, names in found for name in re.findall(r"\w+", names)]
    return [parent for parent, _ in found] + members


def compile_as_row_lookup(function: Callable[[Any, int], Any]) -> None:
    """In compiled code, ``function(rows, k)`` is row k of an array, or of each array in a tuple.

    The look-up is written straight into its caller. An ordinary compiled function would add to the
    reference count of the row that it returns, and a caller that doesn't count would leak it.
    """

    def row_type(rows: Any) -> Any:
        if isinstance(rows, types.Array):
            return rows.copy(ndim=rows.ndim - 1)
        return types.BaseTuple.from_types(
            list(map(row_type, rows)), getattr(rows, "instance_class", None)
        )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (kind, index_type), (rows, index) = signature.args, values

        def row(array_type: Any, array: Any) -> Any:
            indexing = row_type(array_type)(array_type, index_type)
            return context.get_function(operator.getitem, indexing)(builder, (array, index))

        if isinstance(kind, types.Array):
            return row(kind, rows)
        parts = [row(part, builder.extract_value(rows, k)) for k, part in enumerate(kind)]
        return context.make_tuple(builder, signature.return_type, parts)

    if COMPILES:
        extending.type_callable(function)(lambda context: lambda rows, index: row_type(rows))
        extending.lower_builtin(function, types.Any, types.Integer)(lower)
