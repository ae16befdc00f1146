"""Keeps the ranks of a plan in step, so that what goes wrong on one is raised on all.

Freeing a plan is collective, and neither garbage collection nor an exception is. So a plan that is
not closed by all its ranks at once is only set aside, and is freed when a later plan finds that
all of them have set it aside.
"""

import os
import time
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from wingbeat import _errors
from wingbeat._errors import InvalidArgument
from wingbeat.distributed._imports import MPI, native

T = TypeVar("T")
Failure = tuple[type[Exception], str]

# An error goes to the other ranks as the first of these that it is.
_KINDS = (
    *(_errors.InvalidArgument, _errors.Unsupported, _errors.OutOfMemory, _errors.DeviceError),
    *(TypeError, ValueError, MemoryError, OverflowError),
)
# How long a rank that leaves by an exception helps the others to hear of it.
_FAREWELL_SECONDS = 1.0

_set_aside: dict[bytes, "Team"] = {}


class Step(IntEnum):
    FORWARD = 0
    BACKWARD = 1
    CLOSE = 2
    LEAVE = 3


def _attempt(work: Callable[[], T]) -> tuple[T | None, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        return None, error


def _described(error: Exception | None) -> Failure | None:
    if error is None:
        return None
    return next((kind for kind in _KINDS if isinstance(error, kind)), RuntimeError), str(error)


def _raise_first(failures: list[Failure | None], own: Exception | None) -> None:
    for rank, failure in enumerate(failures):
        if failure is not None:
            kind, message = failure
            everywhere = failures.count(failure) == len(failures)
            raise kind(message if everywhere else f"on rank {rank}: {message}") from own


def _require_mpi() -> None:
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise InvalidArgument("MPI is not running: it has been finalized, or not yet initialized")


class Team:
    """The ranks of one plan, on a communicator of their own. Making one is collective."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        _require_mpi()
        if not isinstance(comm, MPI.Comm):
            raise TypeError(f"comm is a {type(comm)}; give an mpi4py communicator")
        if comm == MPI.COMM_NULL or comm.Is_inter():
            raise InvalidArgument("comm is null, or joins two groups; give an intracommunicator")
        self.transforms: list[native.Transform] = []
        self.ended = False
        """Whether this rank has cast its last vote."""
        self._comm = comm.Dup()
        self._size = comm.size
        self._vote = MPI.REQUEST_NULL
        self._ballot = np.zeros(3, np.intc)
        tokens, aside = zip(*self._comm.allgather((os.urandom(16), list(_set_aside))), strict=True)
        self._token = tokens[0]
        for token in sorted(aside[comm.rank]):
            if sum(token in each for each in aside) == _set_aside[token]._size:
                _set_aside.pop(token)._reclaim()

    @property
    def handle(self) -> int:
        return self._comm.py2f()

    def gather(self, work: Callable[[], T]) -> list[T]:
        """What `work` gives on each rank."""
        result, error = _attempt(work)
        outcomes: list[Any] = self._comm.allgather((result, _described(error)))
        _raise_first([failure for _, failure in outcomes], error)
        return [result for result, _ in outcomes]

    def agree(self, step: Step, work: Callable[[], T]) -> T:
        """What `work` gives on this rank, once it has passed on all."""
        if self.ended:
            raise InvalidArgument("the plan is closed")
        _require_mpi()
        result, error = _attempt(work)
        latest, unanimous, failed = self._count(step, error is not None)
        if latest >= Step.CLOSE:
            self.set_aside()
            raise InvalidArgument("another rank has closed the plan, or left it by an exception")
        if not unanimous:
            raise InvalidArgument("some ranks called forward and some backward; call one on all")
        if failed:
            _raise_first(self._comm.allgather(_described(error)), error)
        assert result is not None
        return result

    def close(self) -> None:
        if MPI.Is_finalized():
            self.ended = True
            self.free()
        elif not self.ended:
            _, unanimous, _ = self._count(Step.CLOSE, False)
            if unanimous:
                self.free()
            else:
                self.set_aside()

    def leave(self) -> None:
        """Ends this rank's part without waiting for the others, which may never come."""
        if self.ended or MPI.Is_finalized():
            return
        self._cast(Step.LEAVE, False)
        self.set_aside()
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while not self._vote.Test() and time.monotonic() < deadline:
            time.sleep(0.001)

    def set_aside(self) -> None:
        if self.transforms:
            _set_aside[self._token] = self

    def free(self) -> None:
        """Collective, unless MPI has been finalized."""
        self.ended = True
        while self.transforms:
            self.transforms.pop().close()
        if not MPI.Is_finalized():
            self._comm.Free()

    def _reclaim(self) -> None:
        if not self.ended:
            self._cast(Step.LEAVE, False)
        self._vote.Wait()
        self.free()

    def _cast(self, step: Step, failed: bool) -> None:
        self.ended = step >= Step.CLOSE
        self._ballot[:] = step, -step, failed
        self._vote = self._comm.Iallreduce(MPI.IN_PLACE, self._ballot, MPI.MAX)

    def _count(self, step: Step, failed: bool) -> tuple[int, bool, bool]:
        """The latest step of any rank, whether all are at it, and whether any has failed."""
        self._cast(step, failed)
        self._vote.Wait()
        latest, negated_earliest, any_failed = self._ballot.tolist()
        self.ended = latest >= Step.CLOSE
        return latest, latest == -negated_earliest, bool(any_failed)
