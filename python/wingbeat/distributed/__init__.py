"""Transforms of a grid that is spread over the ranks of an mpi4py communicator.

Importing this imports `mpi4py.MPI`, which starts MPI. It raises ImportError where the package was
built without MPI, or where MPI or mpi4py is missing.
"""

from wingbeat.distributed._boxes import brick_grid, grid_box
from wingbeat.distributed._options import Options
from wingbeat.distributed._plan import Plan

__all__ = ["Options", "Plan", "brick_grid", "grid_box"]
