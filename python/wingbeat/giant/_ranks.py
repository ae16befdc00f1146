"""A giant transform that the ranks of a communicator share. Importing this needs MPI."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wingbeat._errors import InvalidArgument
from wingbeat.distributed._communicator import Communicator, Vote
from wingbeat.distributed._imports import MPI, native
from wingbeat.giant._maps import Values
from wingbeat.giant._options import Options, Progress, settings_of
from wingbeat.giant._stores import Input, Output


def transform_on_ranks(
    comm: MPI.Intracomm,
    describe: Callable[[], tuple[str, Input, np.dtype[Any], Output]],
    options: Options,
) -> Values:
    """What `describe` raises on one rank is raised on all."""

    def prepare() -> tuple[native.GiantCall, Output]:
        problem, source, real, output = describe()
        if (source.mapping is None and source.file is None) or output.array is not None:
            raise InvalidArgument(
                "over MPI a giant transform goes from a file to a file; give paths or RawFiles"
            )
        held = source.array.dtype
        endpoint = source.endpoint(np.result_type(real, np.complex64) if held.kind == "c" else real)
        if endpoint is None:
            raise InvalidArgument(
                f"over MPI the input must be a file of row-major, native floats or doubles, and is "
                f"not converted; it holds {held}"
            )
        return native.GiantCall(problem, endpoint, output.endpoint, settings_of(options)), output

    progress = options.get("progress") or (lambda _: None)
    ranks = Communicator(comm)
    try:
        call, output = ranks.agree(Vote.FORWARD, prepare)
        call.run(ranks.handle, lambda done, resumed: progress(Progress(done, resumed)))
    finally:
        ranks.close()
    return output.result()
