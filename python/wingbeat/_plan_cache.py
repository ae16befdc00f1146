"""Keeps the plans of wingbeat.signal, which the library's own cache does not hold."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")

_MOST_BYTES = 256 << 20


class PlanCache:
    """Bounded in bytes. The least recently used plans go first."""

    def __init__(self) -> None:
        self.bytes = 0
        self._limit = _MOST_BYTES
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()
        os.register_at_fork(
            before=self._lock.acquire,
            after_in_parent=self._lock.release,
            after_in_child=self._lock.release,
        )

    def get(self, key: Hashable, make: Callable[[], tuple[T, int]]) -> T:
        """The plan for `key`. `make` gives a new one with its bytes, and runs outside the lock."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is not None:
                self._entries.move_to_end(key)
                return cast(T, entry[0])
        plan, size = make()
        with self._lock:
            if size <= self._limit and key not in self._entries:
                self._entries[key] = plan, size
                self.bytes += size
                self._shrink(self._limit)
        return plan

    def set_limit(self, limit: int) -> None:
        with self._lock:
            self._limit = limit
            self._shrink(limit)

    def clear(self) -> None:
        with self._lock:
            self._shrink(0)

    def _shrink(self, limit: int) -> None:
        while self.bytes > limit:
            self.bytes -= self._entries.popitem(last=False)[1][1]


SIGNAL_PLANS = PlanCache()
