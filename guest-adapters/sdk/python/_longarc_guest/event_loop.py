"""Makes `asyncio.run` work. The usual loop needs a pair of sockets with which to wake itself."""

import asyncio
import time
from typing import Any


class _Sleeper:
    def select(self, timeout: float | None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("every task is waiting, and nothing is left to wake one")
        if timeout > 0:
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
