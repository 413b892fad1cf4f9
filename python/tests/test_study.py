"""A study's tables do not depend on where it ran."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from conftest import REPOSITORY, Command
from distributed import Client, LocalCluster

import glassbot

STUDY = REPOSITORY / "examples/studies/first.toml"
SEEDS = 4


def tables(folder: Path) -> dict[str, str]:
    return {name: (folder / name).read_text() for name in ["runs.csv", "curves.csv", "tables.md", "results.json"]}


@pytest.fixture(scope="module")
def local(tmp_path_factory: pytest.TempPathFactory, command: Command) -> dict[str, str]:
    folder = tmp_path_factory.mktemp("local")
    command("study", STUDY, "--seeds", SEEDS, "--out", folder)
    return tables(folder)


def test_in_this_process(local: dict[str, str]) -> None:
    study = glassbot.study(STUDY, seeds=SEEDS)
    assert tables(study.folder) == local and study.table and study.table.exists() and study.pictures
    assert (study.runs, study.failed, len(study.rows)) == (3 * SEEDS, 0, 3 * SEEDS)
    assert str(study.rows[0]["score"]) in local["runs.csv"].splitlines()[1]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_in_processes_that_were_forked_after_threads_began(local: dict[str, str]) -> None:
    glassbot.evaluate_batch("kheperax", [[0] * 66], threads=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        assert tables(glassbot.study(STUDY, seeds=SEEDS, executor=executor).folder) == local


class Counting(ThreadPoolExecutor):
    """Loses the job with this number."""

    def __init__(self, lost: int | None) -> None:
        super().__init__(2)
        self.lost, self.jobs = lost, 0

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        self.jobs += 1
        return super().submit(lambda: 1 / 0) if self.jobs == self.lost else super().submit(function, *arguments)


def test_only_a_lost_job_is_repeated(local: dict[str, str]) -> None:
    with Counting(lost=2) as executor, pytest.raises(ZeroDivisionError):
        glassbot.study(STUDY, seeds=SEEDS, out="study", executor=executor)
    with Counting(lost=None) as executor:
        assert tables(glassbot.study(STUDY, seeds=SEEDS, out="study", executor=executor).folder) == local
    assert executor.jobs == 1


def hold_up_the_second_job(marker: Path) -> None:
    """Runs in a worker. Its second job leaves the process's id in `marker`, and waits there to be killed."""
    jobs, run_job = [], glassbot._native.run_job

    def held_up(job: str, threads: int | None) -> str:
        jobs.append(job)
        if len(jobs) == 2:
            marker.with_suffix(".new").write_text(str(os.getpid()))
            marker.with_suffix(".new").rename(marker)
            time.sleep(600)
        return run_job(job, threads)

    glassbot._native.run_job = held_up


@pytest.mark.parametrize("kills", [False, True])
def test_on_dask(kills: bool, local: dict[str, str], tmp_path: Path) -> None:
    options: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client, ThreadPoolExecutor(1) as aside:
        workers, marker = client.run(os.getpid), tmp_path / "held-up"
        assert len({os.getpid(), *workers.values()}) == 3
        if kills:
            client.run(hold_up_the_second_job, marker, workers=[min(workers)])
        study = aside.submit(glassbot.study, STUDY, seeds=SEEDS, executor=client.get_executor())
        if kills:
            while not marker.exists() and not study.done():
                time.sleep(0.01)
            assert not study.done()
            os.kill(int(marker.read_text()), signal.SIGKILL)
        assert tables(study.result().folder) == local


def test_shards_add_up(local: dict[str, str]) -> None:
    first = glassbot.study(STUDY, seeds=SEEDS, out="study", shard="1/2")
    assert (first.missing, first.table, first.rows) == (3 * SEEDS // 2, None, [])
    assert tables(glassbot.study(STUDY, seeds=SEEDS, out="study", shard="2/2").folder) == local
