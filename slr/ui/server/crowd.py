"""Shares the cores among live visitors. One is admitted only if everyone can still have enough frames."""

import asyncio
import contextlib
import math
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace

from slr import SlrError
from slr.runtime import CORES
from slr.ui.server import limits
from slr.ui.server.uplink import ENOUGH, FASTEST

_USABLE = 0.8  # of the cores; the rest is for the event loop, and for frames that come together
_USUAL_COST = 0.010  # seconds a frame, until a visitor's own are measured
_TRIAL, _DEAR_COST = 1.5, 0.025  # seconds for which a newcomer is taken to cost at least this
_MEMORY, _DEAREST = 100, 0.15  # frames that a cost is averaged over, and the most that one of them counts for
_PAUSE, _LONGEST_PAUSE = 0.005, 0.25  # seconds; a long job is slowed, but never stopped


@dataclass(eq=False)
class Visitor:
    cost: float = _USUAL_COST  # by the clock, so that it also tells of cores that other programs use
    frames: int = 0
    admitted: float = math.inf

    @property
    def reserved(self) -> float:
        """A class that arrives together would otherwise be let in before any of it is timed."""
        return self.cost if time.monotonic() - self.admitted > _TRIAL else max(self.cost, _DEAR_COST)


class Crowd:
    def __init__(self, cores: int = CORES) -> None:
        self._cores, self._workers = cores, ThreadPoolExecutor(cores)
        self._admitted: list[Visitor] = []
        self._line: list[Visitor] = []
        self._working = 0

    @contextlib.contextmanager
    def visit(self) -> Iterator[Visitor]:
        if len(self._line) >= limits.WAITING_VISITORS:
            raise SlrError("This server is busy with other visitors. Try again in a minute.")
        self._line.append(visitor := Visitor())
        try:
            yield visitor
        finally:
            (self._line if visitor in self._line else self._admitted).remove(visitor)

    def place_of(self, visitor: Visitor) -> int:
        """In the line, or 0 once admitted."""
        while self._line and len(self._admitted) < limits.LIVE_VISITORS:
            usual = statistics.fmean([each.cost for each in self._admitted] or [_USUAL_COST])
            needed = (sum(each.reserved for each in self._admitted) + usual) * ENOUGH
            if len(self._admitted) >= self._cores and needed > _USABLE * self._cores:
                break
            self._line[0].cost, self._line[0].admitted = usual, time.monotonic()
            self._admitted.append(self._line.pop(0))
        return self._line.index(visitor) + 1 if visitor in self._line else 0

    @property
    def rate(self) -> float:
        """Frames a second for each visitor. A few each have a core, and can use all of it."""
        if len(self._admitted) <= self._cores:
            return FASTEST
        return max(ENOUGH, min(FASTEST, _USABLE * self._cores / sum(each.cost for each in self._admitted)))

    async def work[Answer](self, job: Callable[[], Answer], frame_of: Visitor | None) -> Answer:
        """Each visitor has one job here at most, so they take turns."""

        def timed() -> Answer:
            began, answer = time.perf_counter(), job()
            if frame_of:
                frame_of.frames += 1
                spent = min(time.perf_counter() - began, _DEAREST)
                frame_of.cost += (spent - frame_of.cost) / min(frame_of.frames + 10, _MEMORY)
            return answer

        self._working += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._workers, timed)
        finally:
            self._working -= 1

    def give_way(self) -> None:
        """An upload or an explanation calls this between its steps, and waits while live frames fill the cores."""
        _pause_while(lambda: self._working >= self._cores or self.rate <= ENOUGH or bool(self._line))

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """An import holds the interpreter's lock, and so slows frames on every core. Each module waits for them."""
        thread = threading.current_thread()

        def find_spec(*_: object) -> None:
            if threading.current_thread() is thread:
                _pause_while(lambda: self._working > 0, _LONGEST_PAUSE / 10)

        sys.meta_path.insert(0, finder := SimpleNamespace(find_spec=find_spec))
        try:
            yield
        finally:
            sys.meta_path.remove(finder)


def _pause_while(is_pressed: Callable[[], bool], longest: float = _LONGEST_PAUSE) -> None:
    until = time.monotonic() + longest
    while is_pressed() and time.monotonic() < until:
        time.sleep(_PAUSE)


CROWD = Crowd()  # one for the process, as its cores are
