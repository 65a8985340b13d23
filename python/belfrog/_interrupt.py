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

T = TypeVar("T")


class _Watcher:
    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._reader.setblocking(False)
        self._writer.setblocking(False)
        self.descriptor = self._writer.fileno()
        # What the main thread is working on, and the descriptor that another, such as an event loop, had set.
        self.working: _native.KnowledgeBase | None = None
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
            if working is not None and signal.SIGINT in numbers:
                working.cancel()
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
    if watcher.working is not None:
        # A procedure is asking another knowledge base.
        return work(*arguments)
    outer = -1
    try:
        watcher.working = native
        watcher.outer = outer = signal.set_wakeup_fd(watcher.descriptor, warn_on_full_buffer=False)
        result = work(*arguments)
    except BaseException as error:
        watcher.working = None
        # A signal that is still on its way must not cancel the next work.
        watcher.take_signals()
        if isinstance(error, KeyboardInterrupt):
            error.__suppress_context__ = True
        raise
    finally:
        watcher.working = None
        signal.set_wakeup_fd(outer)
    return result


def _forget_threads() -> None:
    global _watcher, _main_thread
    _watcher = None
    _main_thread = threading.get_ident()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
