"""Studies, in this process or on any executor."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any

from . import _native
from ._inputs import PathLike, as_settings, as_whole
from ._results import Study, build, read


def study(
    source: PathLike,
    *,
    out: PathLike | None = None,
    executor: Executor | None = None,
    seeds: int | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    threads: int | None = None,
) -> Study:
    """Trains a study's variants on many seeds, and compares them. The tables are the same wherever it runs.

    Runs that are in `out` already are kept. Without `out` it takes a new numbered folder in runs/,
    or on `resume` the study's last. An `executor`'s workers need this version of glassbot, but no
    files; `threads` is then for each job, and 1 by default.
    """
    seeds, threads = as_whole("seeds", seeds), as_whole("threads", threads)
    folder = _native.Study(os.fspath(source), seeds, as_settings(set), out, resume)
    if executor is None:
        shown = folder.run(threads)
    else:
        _run_on(executor, folder, 1 if threads is None else threads)
        shown = folder.assemble(None)
    record, text, pictures = read(shown)
    outcome = record["outcome"]
    rows = [
        {"variant": run["variant"], "seed": run["seed"], **run["measures"], "error": run["error"]}
        for run in record["rows"]
    ]
    paths = {name: Path(outcome[name]) for name in ("folder", "table", "report")}
    return build(Study, outcome, text, pictures, rows=rows, **paths)


def _run_job(job: str, threads: int) -> str:
    return _native.run_job(job, threads)


def _run_on(executor: Executor, folder: _native.Study, threads: int) -> None:
    futures = []
    try:
        for job in folder.pending():
            futures.append(executor.submit(_run_job, job, threads))
        # Whatever finishes is stored before a lost job raises its error, so a second call repeats only that.
        for future in as_completed(futures):
            if future.exception() is None:
                folder.store(future.result())
        for future in futures:
            future.result()
    finally:
        for future in futures:
            future.cancel()
