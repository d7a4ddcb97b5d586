"""Makes `asyncio.run` work. The usual loop needs a pair of sockets with which to wake itself."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

# A task that polls with `sleep(0)` would otherwise keep the loop from ever being idle.
_MOST_BUSY_TURNS = 100

_on_idle: list[Callable[[], None]] = []


def when_idle(callback: Callable[[], None]) -> None:
    """Calls it once, when no task can go on."""
    _on_idle.append(callback)


class _Sleeper:
    _busy_turns = 0

    def select(self, timeout: float | None) -> list[Any]:
        self._busy_turns = self._busy_turns + 1 if _on_idle else 0
        if _on_idle and (timeout != 0 or self._busy_turns > _MOST_BUSY_TURNS):
            self._busy_turns = 0
            _on_idle.pop(0)()
        elif timeout is None:
            raise RuntimeError("every task is waiting, and nothing is left to wake one")
        elif timeout > 0:
            time.sleep(timeout)
        return []


class _Loop(asyncio.BaseEventLoop):
    _selector = _Sleeper()

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def install() -> None:
    # This module marks a loop of its own as running, for async exports, which adapters do not have.
    __import__("componentize_py_async_support")
    asyncio._set_running_loop(None)
    policy = vars(asyncio.events)["_get_event_loop_policy"]()
    policy._loop_factory = _Loop
    asyncio.set_event_loop(_Loop())
