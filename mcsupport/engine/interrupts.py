"""Holds Ctrl-C and SIGTERM back until a run is at a point from which it can be resumed."""

import _thread
import atexit
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mcsupport.kernel.run import Run

HOW_TO_GO_ON = """the run was stopped, and is not lost.
In a notebook, continue it with: run = mc.resume(mc.interrupted())
In a script, call mc.interrupted() in an `except KeyboardInterrupt:` block. If the program ends \
here instead, it saves the run and says where."""

_latest: list[tuple[Run, KeyboardInterrupt]] = []


@contextmanager
def repeating_lost_interrupts() -> Iterator[None]:
    """Python drops an exception that is raised in a destructor, or in a call back from C.

    A compiler spends much of its time in those. If Ctrl-C is dropped so, it is pressed again.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = sys.unraisablehook

    def hook(lost: Any) -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            usual(lost)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


class Signals:
    """What has arrived. A first signal is only noted, unless the work may be broken into."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._fragile_threads: set[int] = set()

    @contextmanager
    def breaking_in(self, allowed: bool) -> Iterator[None]:
        """If ``allowed``, a signal ends the block at once. The caller must undo its work."""
        try:
            if allowed:
                self._fragile_threads.add(threading.get_ident())
            yield
        except (KeyboardInterrupt, Exception) as error:
            # numba's compiler can turn an interrupt into an error of its own.
            if not allowed or not (self.received or isinstance(error, KeyboardInterrupt)):
                raise
            self.received = self.received or signal.SIGINT
        finally:
            self._fragile_threads.discard(threading.get_ident())

    def note(self, number: int, _: Any) -> None:
        again, self.received = self.received is not None, number
        if again or threading.get_ident() in self._fragile_threads:
            raise KeyboardInterrupt


def _is_standard(number: int, handler: Any) -> bool:
    """Whether it is Python's, or the one that Jupyter gives to a cell with a top-level ``await``.

    Jupyter's does nothing until the next ``await``, which would be after the run.
    """
    pythons = signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
    return handler is pythons or getattr(handler, "__module__", None) == "ipykernel.ipkernel"


def interruptible[Result: Run](work: Callable[[Signals], Result], saving: bool = False) -> Result:
    """``work(signals)``, which returns early if there is one. The signal then takes its course."""
    signals = Signals()
    numbers = [signal.SIGINT, signal.SIGTERM] if saving else [signal.SIGINT]
    # Only the main thread hears signals, and a program's own handler is left in place.
    in_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in numbers}
    taken = [number for number in usual if in_main and _is_standard(number, usual[number])]
    try:
        for number in taken:
            signal.signal(number, signals.note)
        run = work(signals)
    finally:
        for number in taken:
            signal.signal(number, usual[number])
        if signals.received == signal.SIGTERM:
            signal.raise_signal(signal.SIGTERM)
    if signals.received:
        _latest[:] = [(run, KeyboardInterrupt(HOW_TO_GO_ON))]
        raise _latest[0][1]
    return run


def interrupted() -> Run:
    """The run that Ctrl-C, or a notebook's stop button, last stopped. ``resume`` continues it.

    Raises
    ------
    LookupError
        If no run of this process has been interrupted.
    """
    if not _latest:
        raise LookupError("no run has been interrupted in this process")
    return _latest[0][0]


@atexit.register
def _save_if_the_interrupt_ends_the_program() -> None:
    for run, interrupt in _latest:
        if getattr(sys, "last_value", None) is interrupt and "IPython" not in sys.modules:
            handle, path = tempfile.mkstemp(".npz", "interrupted-run-")
            os.close(handle)
            run.save(path)
            how = getattr(run.checkpoint, "how_to_resume", "mc.resume(mc.load({!r}, problem))")
            print(f"To continue: {how.format(path)}", file=sys.stderr)
