"""Runs threads and thread pools on the only thread that a component has, in a fixed order.

A thread runs to its end when it is started. Daemons and timers mostly loop or wait in the
background, so they run only when another thread waits, in the order in which they were started.
"""

import _thread
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

_DEADLOCK = (
    "this would wait for ever, since threads run one after another here; queue a thread's work "
    "before you start it, or make it a daemon"
)

_postponed: list[threading.Thread] = []
_running: list[threading.Thread] = []


class DeadlockError(BaseException):
    """It is no `Exception`, so that a worker's loop does not catch it and wait again."""


def _start(thread: Any) -> None:
    if thread._started.is_set():
        raise RuntimeError("threads can only be started once")
    thread._started.set()
    if thread.daemon or isinstance(thread, threading.Timer):
        _postponed.append(thread)
    else:
        _run(thread)


def _run(thread: threading.Thread) -> None:
    _running.append(thread)
    try:
        thread.run()
    except DeadlockError:
        # A daemon that waits for more work has done all that there is.
        if not thread.daemon:
            raise
    except BaseException:
        threading.excepthook(threading.ExceptHookArgs((*sys.exc_info(), thread)))
    finally:
        _running.pop()


def _join(thread: Any, timeout: float | None = None) -> None:
    if not thread._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    if thread in _postponed:
        _postponed.remove(thread)
        _run(thread)
    elif _is_alive(thread) and timeout is None:
        raise DeadlockError(_DEADLOCK)


def _is_alive(thread: threading.Thread) -> bool:
    return thread in _postponed or thread in _running or thread is threading.main_thread()


def _wait(condition: Any, timeout: float | None = None) -> bool:
    """Events, queues, semaphores and futures all wait through this."""
    if not condition._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    # `notify` releases it.
    waiter = _thread.allocate_lock()
    waiter.acquire()
    condition._waiters.append(waiter)
    held = condition._release_save()
    try:
        while waiter.locked() and _postponed:
            _run(_postponed.pop(0))
        if waiter.locked() and timeout is None:
            raise DeadlockError(_DEADLOCK)
        if waiter.locked() and timeout:
            time.sleep(max(0, timeout))
        return not waiter.locked()
    finally:
        condition._acquire_restore(held)
        if waiter.locked():
            condition._waiters.remove(waiter)


def _submit(pool: Any, function: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
    if pool._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    future: Future[Any] = Future()
    try:
        if "_context" not in vars(pool):
            pool._context = pool._create_worker_context()
            pool._context.initialize()
        future.set_result(function(*arguments, **named))
    except Exception as error:
        future.set_exception(error)
    return future


def install() -> None:
    for owner, name, replacement in [
        (threading.Thread, "start", _start),
        (threading.Thread, "join", _join),
        (threading.Thread, "is_alive", _is_alive),
        (threading.Condition, "wait", _wait),
        (ThreadPoolExecutor, "submit", _submit),
    ]:
        setattr(owner, name, replacement)
