"""Loads the optional parts, and says which is missing."""

import importlib.util

if importlib.util.find_spec("wingbeat._mpi") is None:
    raise ImportError(
        "this Wingbeat was built without MPI; install MPI (libopenmpi-dev on Debian), and then "
        "install Wingbeat again from source"
    )
try:
    from mpi4py import MPI
except (ImportError, RuntimeError) as error:
    raise ImportError(f"wingbeat.distributed needs mpi4py, and MPI for it: {error}") from error
try:
    from wingbeat import _mpi as native
except ImportError as error:
    raise ImportError(
        f"wingbeat.distributed cannot load the MPI that it was built with: {error}"
    ) from error

__all__ = ["MPI", "native"]

# One MPI's communicator is garbage to another.
_ours, _theirs = (
    text.strip("\0").splitlines()[0]
    for text in (native.library_version(), MPI.Get_library_version())
)
if _ours != _theirs:
    raise ImportError(f"Wingbeat uses {_ours!r} and mpi4py {_theirs!r}; build both with one MPI")
