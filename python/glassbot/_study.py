"""Studies, in this process or on any executor."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor, Future, as_completed
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._arguments import PathLike, as_settings, as_wholes
from ._progress import Execution, Progress
from ._results import Study, build, optional_path, read
from .errors import BadInput, Cancelled


def study(
    source: PathLike,
    *,
    out: PathLike | None = None,
    executor: Executor | None = None,
    seeds: int | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    shard: str | None = None,
    force: bool = False,
    progress: Progress = None,
    threads: int | None = None,
) -> Study:
    """Trains a study's variants on many seeds, and compares them. The tables are the same wherever it runs.

    Runs that are in `out` already are kept. Without `out` it takes a new numbered folder in runs/,
    or on `resume` the study's last. `shard="2/5"` does only the second of five parts. An `executor`'s
    workers need this version of glassbot, but no files; `threads` is then for each job, and 1 by default.
    """
    if shard is not None and out is None:
        raise BadInput("shard: the parts must share a folder; name it with out=")
    options = as_wholes(seeds=seeds)
    options |= {"settings": as_settings(set), "out": out, "resume": resume, "shard": shard, "force": force}
    with Execution(threads, progress) as execution:
        if executor is None:
            shown = _native.study(os.fspath(source), options, execution)
        else:
            opened = _native.OpenStudy(os.fspath(source), options)
            _run_on(executor, opened, execution)
            shown = opened.assemble()
    values = read(shown)
    rows = [
        {"variant": run["variant"], "seed": run["seed"], **run["measures"], "error": run["error"]}
        for run in values["rows"]
    ]
    files = {name: optional_path(values[name]) for name in ("table", "report")}
    return build(Study, values, rows=rows, folder=Path(values["folder"]), **files)


def reproduce(paper: Literal["light", "maze"], **options: Any) -> Study:
    """Repeats a paper's experiments, and judges its claims. The keywords are those of `study`."""
    if paper not in ("light", "maze"):
        raise BadInput(f"paper: must be 'light' or 'maze', but is {paper!r}")
    return study(f"{paper}-paper", **options)


def _run_job(job: str, threads: int) -> str:
    return _native.run_job(job, threads)


def _run_on(executor: Executor, opened: _native.OpenStudy, execution: Execution) -> None:
    threads = 1 if execution.threads is None else execution.threads
    runs_of: dict[Future[str], int] = {}
    try:
        for job, runs in opened.pending():
            runs_of[executor.submit(_run_job, job, threads)] = runs
        total = sum(runs_of.values())
        done = 0
        # Whatever finishes is stored before a lost job raises its error, so a second call repeats only that.
        for future in as_completed(runs_of):
            if future.exception() is None:
                opened.store(future.result())
                done += runs_of[future]
                if not execution.report("study", done / total, done=done, total=total):
                    raise Cancelled("interrupted; to go on, repeat it with resume=True")
        for future in runs_of:
            future.result()
    finally:
        for future in runs_of:
            future.cancel()
