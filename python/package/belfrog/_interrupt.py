"""Ctrl-C during work.

Python runs a signal's handler only between its own instructions, and the main thread is in belfrog's. But it also
writes each signal's number to a descriptor at once. While the main thread works, that is a socket whose other end a
thread watches, which cancels the work. The handler then runs as usual.
"""

from __future__ import annotations

import contextlib
import os
import selectors
import signal
import socket
import threading
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._errors import CancelledError

T = TypeVar("T")


class _Watcher:
    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        self.descriptor = self._writer.fileno()
        # What the main thread is working on, with any that its procedures are asking.
        self.working: tuple[_native.KnowledgeBase, ...] = ()
        self.has_cancelled = False
        # The descriptor that another, such as an event loop, had set.
        self.outer = -1
        self._lock = threading.Lock()
        threading.Thread(target=self._watch, name="belfrog signals", daemon=True).start()

    def _watch(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._reader, selectors.EVENT_READ)
            while selector.select():
                self.take_signals()

    def take_signals(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            working = self.working
            numbers = self._reader.recv(4096)
            if working and signal.SIGINT in numbers:
                self.has_cancelled = True
                for native in working:
                    native.cancel()
            if self.outer != -1:
                os.write(self.outer, numbers)


_watcher: _Watcher | None = None
_main_thread = threading.main_thread().ident


def interruptibly(native: _native.KnowledgeBase, work: Callable[..., T], arguments: tuple[object, ...]) -> T:
    """Do some of a knowledge base's work, so that Ctrl-C cancels it."""
    global _watcher
    if threading.get_ident() != _main_thread:
        return work(*arguments)
    watcher = _watcher = _watcher or _Watcher()
    callers = watcher.working
    outer = watcher.descriptor if callers else -1
    try:
        watcher.working = (*callers, native)
        if not callers:
            watcher.has_cancelled = False
            watcher.outer = outer = signal.set_wakeup_fd(watcher.descriptor, warn_on_full_buffer=False)
        return work(*arguments)
    except BaseException as error:
        watcher.working = callers
        # A signal that is still on its way must not cancel the next work.
        watcher.take_signals()
        if isinstance(error, CancelledError) and watcher.has_cancelled:
            # The program's own handler has raised nothing, but the work is lost.
            raise KeyboardInterrupt from None
        raise
    finally:
        watcher.working = callers
        signal.set_wakeup_fd(outer)


def _forget_threads() -> None:
    global _watcher, _main_thread
    _watcher = None
    _main_thread = threading.get_ident()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
