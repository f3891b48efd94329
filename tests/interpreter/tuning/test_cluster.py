"""A real scheduler and two workers, on loopback."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest
from distributed import Client

import interpreter
from payload_ir import parse
from tests.support.tuning import MISCHIEF, PAYLOAD, logged, mischievous_script, script, write_problem

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder, cleanup):
        self._folder, self._cleanup, self.workers = folder, cleanup, {}
        file = folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _dask(self, *words, **variables):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        process = subprocess.Popen(command, cwd=self._folder, env=os.environ | variables, stderr=subprocess.DEVNULL)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def fill_up(self):
        for cpu in "old", "new":
            if cpu not in self.workers or self.workers[cpu].poll() is not None:
                self.workers[cpu] = self._dask("worker", self.address, "--no-nanny", TEST_CPU=cpu)
        with Client(self.address, timeout=240, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=240)


@pytest.fixture(scope="module")
def started_cluster(tmp_path_factory):
    with ExitStack() as cleanup:
        yield Cluster(tmp_path_factory.mktemp("cluster"), cleanup)


@pytest.fixture
def cluster(started_cluster):
    started_cluster.fill_up()
    return started_cluster


def worker_at(folder, deed):
    return until(lambda: dict(logged(folder)).get(deed))


def test_workers_get_all_files_and_unlike_cpus_get_a_warning(cluster, tmp_path):
    library = mischievous_script(tmp_path, [1, 2, 3]).replace("__transform_main", "misbehave")
    library = library.replace("%root: !op", "%root: !op {transform.readonly}")
    main = script("transform.include @misbehave failures(propagate) (%root) : (!op) -> ()").replace(
        "  transform.named", "transform.named_sequence @misbehave(!op {transform.readonly})\ntransform.named"
    )
    result = interpreter.tune(
        parse(PAYLOAD), main, "f", libraries=[library], plugins=[MISCHIEF], scheduler=cluster.address
    )
    assert {worker for _, worker in logged(tmp_path)} == {worker.pid for worker in cluster.workers.values()}
    assert [each.message for each in result.diagnostics] == ["the candidates were timed on different CPUs: new; old"]
    assert len(result.leaders) == 3 and len({leader.cpu for leader in result.leaders}) == 1
    assert all(leader not in result.trials for leader in result.leaders)  # their times are new


def test_the_same_command_goes_on_after_ctrl_c_and_after_a_kill(cluster, run, tmp_path):
    deeds = list(range(1, 9))
    words = [*write_problem(tmp_path, deeds), "--tune-objective", "peak-memory", "--tune-scheduler", cluster.address]
    words += ["--tune-study", tmp_path / "study.db", "--tune-output", tmp_path / "best.mlir"]

    def stored():
        with closing(sqlite3.connect(tmp_path / "study.db", timeout=60)) as study:
            return {str(deeds[int(at)]) for (at,) in study.execute("SELECT param_value FROM trial_params")}

    def go_on(stop, held):
        """Gives the status. The search is stopped while a worker is at work on the held candidate."""
        (tmp_path / f"hold-{held}").touch()
        with subprocess.Popen([sys.executable, "-m", "interpreter", *words], stderr=subprocess.PIPE) as command:
            try:
                worker_at(tmp_path, held)
                until(stored)
                assert "in use by another search" in run(*words)[2]
            finally:
                command.send_signal(stop)
            assert command.stderr.read() == b""
        (tmp_path / f"hold-{held}").unlink()
        return command.returncode

    done = set()
    for stop, status in (signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL):
        assert go_on(stop, min(set(map(str, deeds)) - done)) == status
        until(lambda: not any(psutil.Process(worker.pid).children() for worker in cluster.workers.values()))
        assert not done & dict(logged(tmp_path)).keys() and not (tmp_path / "best.mlir").exists()
        (tmp_path / "log").unlink()
        done = stored()

    status, out, err = run(*words)
    assert status == 0 and "in 8 trials: 8 ok" in err and "memref<1xi8>" in out
    assert not done & dict(logged(tmp_path)).keys()

    write_problem(tmp_path, [*deeds, 9])
    status, _, err = run(*words)
    assert status == 1 and "was made with another script" in err


def test_a_worker_that_dies_costs_its_one_trial(cluster, tmp_path):
    (tmp_path / "hold-1").touch()
    text, options = mischievous_script(tmp_path, [1, 2, 3, 4]), {"plugins": [MISCHIEF], "scheduler": cluster.address}
    with ThreadPoolExecutor() as pool:
        search = pool.submit(interpreter.tune, parse(PAYLOAD), text, "f", objective="peak-memory", **options)
        try:
            pid = worker_at(tmp_path, "1")
            next(worker for worker in cluster.workers.values() if worker.pid == pid).kill()
            result = search.result(timeout=240)
        finally:
            (tmp_path / "hold-1").unlink()
    assert {trial.knobs["deed"]: trial.reason for trial in result.trials} == {1: "its worker died", 2: "", 3: "", 4: ""}
    assert result.knobs == {"deed": 2}


def test_a_scheduler_that_does_not_answer(run, tmp_path, monkeypatch):
    monkeypatch.setattr("interpreter.tuning.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = run(*write_problem(tmp_path, [1]), "--tune-scheduler", address)
    assert status == 1 and f"error: cannot reach a Dask scheduler at '{address}'" in err
