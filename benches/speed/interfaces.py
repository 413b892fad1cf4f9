"""Times one row of `cargo bench --bench speed` through the command line and through Python.

It runs in the row's folder, does what `work.rs` does there, and prints three cells of the table.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

HAS_RULES = os.path.exists("written.rules")
BOTH = "written.rules task.toml" if HAS_RULES else "controller.toml task.toml"


def command_line(work: str, out: str) -> str | None:
    return {
        "Show": "show task.toml",
        "Train": f"train task.toml --out {out}",
        "Eval": f"eval {BOTH} --test",
        "PerTrial": f"eval {BOTH} --test --per-trial {out}",
        "Trace": f"eval {BOTH} --test --trace {out}",
        "Explain": f"explain {BOTH}",
        "Simplify": f"simplify {BOTH} --max-rules 6 --steps 20000000 --out {out}",
        "Check": f"check {BOTH} --time 10",
        "Export": f"export {'written.rules --task task.toml' if HAS_RULES else 'controller.toml'} --to c --out {out}",
        "Report": "report run",
        "Study": f"study study.toml --out {out}",
        "Import": f"import map.pgm --width 4 --out {out}",
    }.get(work)


def python_call(work: str, out: str) -> Callable[[], object] | None:
    # Imported late, since a child's peak memory begins at its parent's.
    import glassbot

    controller, task = BOTH.split()
    calls: dict[str, Callable[[], object]] = {
        "Show": lambda: glassbot.show(task),
        "Train": lambda: glassbot.train(task, out=out, threads=1),
        "Eval": lambda: glassbot.evaluate(controller, task, test=True, threads=1),
        "PerTrial": lambda: glassbot.evaluate(controller, task, test=True, per_trial=True, threads=1),
        "Trace": lambda: glassbot.evaluate(controller, task, test=True, trace=out, threads=1),
        "Explain": lambda: glassbot.explain(controller, task, threads=1),
        "Simplify": lambda: glassbot.simplify(controller, task, max_rules=6, steps=20_000_000, threads=1),
        "Check": lambda: glassbot.check(controller, task, time=10, threads=1),
        "Export": lambda: glassbot.export(controller, "c", out, task=task if HAS_RULES else None),
        "Report": lambda: glassbot.report("run", threads=1),
        "Study": lambda: glassbot.study("study.toml", out=out, threads=1),
        "Import": lambda: glassbot.import_file("map.pgm", out, width=4),
    }
    return calls.get(work)


def time_command(binary: str, work: str, out: str) -> tuple[float, float] | None:
    """CPU milliseconds and megabytes of a whole process."""
    if (line := command_line(work, out)) is None:
        return None
    process = subprocess.Popen([binary, *line.split(), "--threads", "1"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # A check that proves nothing has still done its work.
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if work == "Check" else (0,)):
        raise RuntimeError(f"`{line}` failed")
    return (usage.ru_utime + usage.ru_stime) * 1e3, usage.ru_maxrss / 1024


def time_call(work: str, out: str) -> float | None:
    if (call := python_call(work, out)) is None:
        return None
    began = time.process_time()
    call()
    return (time.process_time() - began) * 1e3


def main(binary: str, work: str, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        commands = [time_command(binary, work, f"{scratch}/command-{repeat}") for repeat in range(repeats)]
        calls = [time_call(work, f"{scratch}/call-{repeat}") for repeat in range(repeats)]
    command, call = min(filter(None, commands), default=None), min(filter(None, calls), default=None)
    print(f"{command[0]:.1f} | {command[1]:.0f}" if command else "|", "|", f"{call:.1f}" if call else "")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
