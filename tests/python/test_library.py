import re

import pytest

import wingbeat


def test_version_has_three_numbers():
    assert re.fullmatch(r"\d+\.\d+\.\d+", wingbeat.__version__)


def test_the_cpu_is_the_first_device():
    cpu = wingbeat.devices()[0]
    assert cpu.device == "cpu"
    assert cpu.processors >= 1


def test_missing_wisdom_is_an_os_error_that_names_the_file(tmp_path):
    with pytest.raises(OSError, match="absent") as raised:
        wingbeat.load_wisdom(tmp_path / "absent\udcff")
    assert isinstance(raised.value, wingbeat.IoError)
