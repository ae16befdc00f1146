import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import noise

import wingbeat
from wingbeat import fft


def test_the_gil_is_released():
    """The interpreter is told never to switch threads, so only a call that lets go does."""
    x, start, ran = noise(1 << 16), threading.Event(), threading.Event()
    out, plan = np.empty_like(x), wingbeat.Plan(x.shape)
    other = threading.Thread(target=lambda: start.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        start.set()
        assert any(plan(x, out=out) is out and ran.is_set() for _ in range(20000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_plans_while_the_cache_is_cleared():
    inputs = [noise(n) for n in (64, 97, 1000, 1 << 15)]
    expected = [fft.fft(x, workers=2) for x in inputs]

    def work(i):
        if i % 7 == 0:
            wingbeat.clear_caches()
        return np.array_equal(fft.fft(inputs[i % 4], workers=2), expected[i % 4])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(100)))


def test_each_thread_has_its_own_default_of_workers():
    with fft.set_workers(3), ThreadPoolExecutor(1) as pool:
        assert pool.submit(fft.get_workers).result() == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_in_the_middle_of_a_transform_can_transform():
    x, stop = noise((64, 2048)), threading.Event()
    expected = fft.fft2(x, workers=2)

    def keep_busy():
        while not stop.is_set():
            fft.fft2(x, workers=2)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        for _ in range(3):
            if (child := os.fork()) == 0:
                status = 1
                try:
                    status = int(not np.array_equal(fft.fft2(x, workers=2), expected))
                finally:
                    os._exit(status)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        stop.set()
        busy.join()


def test_a_call_keeps_no_reference_to_its_arrays():
    x = noise(16)
    count = sys.getrefcount(x)
    for call in (fft.fft, wingbeat.Plan(16), lambda a: fft.fft(a, 8)):
        assert sys.getrefcount(call(x)) <= 2
    assert sys.getrefcount(x) == count


def test_the_process_exits_cleanly_while_daemon_threads_transform():
    code = """
import threading, time, numpy, wingbeat
def keep_busy(x):
    while True:
        wingbeat.fft.fft(x, workers=2)
for n in (64, 1 << 18):
    threading.Thread(target=keep_busy, args=(numpy.ones(n, complex),), daemon=True).start()
time.sleep(0.05)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
