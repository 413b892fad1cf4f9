"""The table in docs/imperfections.md of what each imperfection buys: `python benches/ablation.py PATH-TO-GLASSBOT`.

It trains `maze-best` with one imperfection left out, and tests the champion on the robot that has them all.
"""

import json
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any

SEEDS = [1, 2, 3]
# A third of the preset's budget.
STEPS = 4e8


def run(binary: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([binary, *arguments, "--json"], check=True, capture_output=True).stdout)


def tested_with_all(binary: str, settings: list[str], seed: int) -> tuple[float, float]:
    """The percentages of trials that succeed and that touch a wall, after training with these settings."""
    options = [word for setting in [f"budget.steps={STEPS}", *settings] for word in ("--set", setting)]
    with TemporaryDirectory() as folder:
        run(binary, "train", "maze-best", "--seed", str(seed), "--out", f"{folder}/run", *options)
        test = run(binary, "eval", f"{folder}/run/controller.toml", "maze-best", "--test", "--seed", str(seed))
    return 100 * test["success_rate"], 100 * test["crash_rate"]


def cell(values: list[float]) -> str:
    return f"{statistics.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def main(binary: str) -> None:
    rows: dict[str, list[str]] = {"Nothing": []}
    for kind in run(binary, "show", "maze-best")["task"]["robot"]["imperfections"]:
        rows[f"`{kind}`"] = [f"robot.imperfections.{kind}="]
    rows["All of them"] = ["robot.imperfections=false"]
    print("| Left out of training | Success, % | Touched a wall, % |\n| --- | ---: | ---: |")
    for name, settings in rows.items():
        results = [tested_with_all(binary, settings, seed) for seed in SEEDS]
        successes = [success for success, _ in results]
        crashes = [crash for _, crash in results]
        print(f"| {name} | {cell(successes)} | {cell(crashes)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
