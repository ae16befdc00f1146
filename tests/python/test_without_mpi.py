"""The package loads without MPI, and says which part wingbeat.distributed lacks."""

import importlib.util
import sys

import pytest

import wingbeat


def test_importing_the_package_does_not_load_mpi():
    assert not {"mpi4py", "wingbeat._mpi", "wingbeat.distributed"} & sys.modules.keys()


@pytest.mark.parametrize(
    ("missing", "words"), [("wingbeat._mpi", "built without MPI"), ("mpi4py", "needs mpi4py")]
)
def test_a_missing_part_is_named(missing, words, monkeypatch):
    if importlib.util.find_spec("wingbeat._mpi") is None:
        words = "built without MPI"
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ImportError, match=words):
        wingbeat.distributed  # noqa: B018
