"""Nothing else of ours runs on a machine while a candidate is timed there."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from interpreter.tuning import machine_lock


@pytest.fixture(autouse=True)
def own_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(machine_lock, "_STEM", str(tmp_path / "timing"))


def enter(lock):
    with lock():
        return True


@pytest.mark.parametrize(("held", "wanted"), [("timing", "working"), ("working", "timing"), ("timing", "timing")])
def test_timing_has_the_machine_to_itself(held, wanted):
    with ThreadPoolExecutor() as pool:
        with getattr(machine_lock, held)():
            other = pool.submit(enter, getattr(machine_lock, wanted))
            assert not wait([other], timeout=0.1).done
        assert other.result()


def test_work_is_shared():
    with ThreadPoolExecutor() as pool, machine_lock.working():
        assert pool.submit(enter, machine_lock.working).result(timeout=60)
