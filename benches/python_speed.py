"""The speed of the Python package on one thread. docs/performance.md has the figures.

python benches/python_speed.py [networks] [batch] [vector]
"""

import argparse
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import glassbot
from glassbot.envs import VectorEnv

NETS = 2048
ROBOTS = 4096
CPU_SECONDS = 2.0


def fresh_nets(random: np.random.Generator) -> NDArray[np.float32]:
    """As Kheperax draws them: each neuron's bias is 0, and its weights are within sqrt(3 / its inputs)."""
    sizes = [size for inputs in [5] * 8 + [8] * 2 for size in [0.0] + [(3 / inputs) ** 0.5] * inputs]
    return (random.uniform(-1, 1, (NETS, len(sizes))) * sizes).astype(np.float32)


def networks() -> None:
    """Fresh random nets on the preset `kheperax`. Drawing them is not timed."""
    task, random = glassbot.Task("kheperax"), np.random.default_rng(0)
    count, steps, spent = 0, 0, 0.0
    while spent < CPU_SECONDS:
        nets, began = fresh_nets(random), time.process_time()
        steps += glassbot.evaluate_batch(task, nets, threads=1).steps
        count, spent = count + NETS, spent + time.process_time() - began
    print(f"networks: {count / spent:,.0f} a CPU-second, {steps / spent / 1e6:.1f} M steps, {steps / count:.0f} each")


def batch() -> None:
    """One batch from Python and from Rust, each at its fastest of 300. This needs cargo."""
    task, nets = glassbot.Task("kheperax"), fresh_nets(np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "nets.f32"), Path(folder, "scores.f32")]
        nets.astype("<f4").tofile(files[0])
        # With both packages named, cargo reuses what maturin has built.
        command = [*"cargo bench --quiet -p glassbot -p glassbot-python --bench batch --".split(), *map(str, files)]
        rust = float(subprocess.check_output(command, cwd=Path(__file__).parent))
        from_rust = np.fromfile(files[1], "<f4").reshape(NETS, 3)
    python = min(timeit.repeat(lambda: glassbot.evaluate_batch(task, nets, threads=1), number=1, repeat=300))
    result = glassbot.evaluate_batch(task, nets)
    is_same = np.array_equal(np.column_stack([result.scores, result.stack("x", "y")]), from_rust)
    print(f"batch: Python {python * 1e3:.3f} ms, Rust {rust * 1e3:.3f} ms ({python / rust - 1:+.1%}), same: {is_same}")


def vector() -> None:
    """Random actions, drawn beforehand. A robot's restart takes a call too, but does not count as a step."""
    actions = np.random.default_rng(0).uniform(-1, 1, (64, ROBOTS, 2)).astype(np.float32)
    for name in ["light-net", "maze-q", "maze-rbf", "kheperax"]:
        robots = VectorEnv(name, ROBOTS)
        robots.reset(seed=0)
        steps, began = 0, time.process_time()
        while (spent := time.process_time() - began) < CPU_SECONDS:
            for action in actions:
                _, _, terminated, truncated, _ = robots.step(action)
                steps += ROBOTS - int(np.count_nonzero(terminated | truncated))
        print(f"vector, {name}: {steps / spent / 1e6:.1f} M steps a CPU-second")


if __name__ == "__main__":
    parts = {part.__name__: part for part in [networks, batch, vector]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        parts[name]()
