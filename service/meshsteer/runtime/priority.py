"""Plans that are not stored give way to those that are, and end when their caller leaves.

They give way by pausing at the planner's checkpoints. A low priority from the operating system would do harm: a thread
that it starves may be holding Python's interpreter lock, which every other thread needs.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# What all unstored plans together take of one core while stored ones wait. With none, a busy service would starve them.
SHARE_OF_A_CORE = 0.1


class Abandoned(BaseException):
    """Nobody waits for this plan. Not an `Exception`, so that nothing takes it for a failure and falls back."""


class Priority:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._stored = self._unstored = 0

    @contextmanager
    def stored(self) -> Iterator[None]:
        """Held while a change waits for its plan."""
        with self._changed:
            self._stored += 1
        try:
            yield
        finally:
            with self._changed:
                self._stored -= 1
                if not self._stored:
                    self._changed.notify_all()

    @contextmanager
    def unstored(self, left: threading.Event) -> Iterator[Callable[[], None]]:
        """Held by the thread of an unstored plan. Gives the plan's checkpoint."""
        resumed_s = time.thread_time()

        def checkpoint() -> None:
            nonlocal resumed_s
            pause_s = (time.thread_time() - resumed_s) * (self._unstored / SHARE_OF_A_CORE - 1)
            with self._changed:
                self._changed.wait_for(lambda: left.is_set() or not self._stored, pause_s)
            if left.is_set():
                raise Abandoned
            resumed_s = time.thread_time()

        with self._changed:
            self._unstored += 1
        try:
            yield checkpoint
        finally:
            with self._changed:
                self._unstored -= 1

    def abandon(self, left: threading.Event) -> None:
        """End that plan at its next checkpoint, or now if it is paused."""
        with self._changed:
            left.set()
            self._changed.notify_all()
