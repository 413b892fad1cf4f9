"""MAP-Elites with pyribs on Kheperax's maze: to how many places can a small net drive the robot?

    pip install ribs matplotlib
    python examples/python/map_elites.py --plot archive.png

The search has the settings of Kheperax's own notebook.
"""

import argparse
import os
import time
from pathlib import Path

# pyribs would have numba compile one small loop of its archive, which takes longer than the whole search.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import Scheduler

import glassbot

CELLS = 50
BATCH = 2048
SIGMA = 0.2


def search(task: glassbot.Task, seed: int, coverage: float, evaluations: int) -> tuple[GridArchive, int]:
    """Fills an archive until it has this coverage, or the evaluations are spent."""
    random = np.random.default_rng(seed)
    archive = GridArchive(
        solution_dim=task.parameter_count, dims=[CELLS, CELLS], ranges=[(0, 1), (0, 1)], seed=seed, dtype=np.float32
    )
    # Each neuron has a bias, which starts at 0, and then a weight for each of its inputs.
    sizes = [size for inputs in [5] * 8 + [8] * 2 for size in [0.0] + [(3 / inputs) ** 0.5] * inputs]
    first_nets = random.uniform(-1, 1, (BATCH, len(sizes))) * sizes
    emitter = GaussianEmitter(archive, sigma=SIGMA, initial_solutions=first_nets, batch_size=BATCH, seed=seed + 1)
    scheduler, spent = Scheduler(archive, [emitter]), 0
    while archive.stats.coverage < coverage and spent < evaluations:
        batch = glassbot.evaluate_batch(task, scheduler.ask())
        scheduler.tell(batch.scores, batch.stack("x", "y"))
        spent += BATCH
    return archive, spent


def plot(archive: GridArchive, path: Path) -> None:
    # Here, so that a search with no plot need not wait for it.
    import matplotlib.pyplot as plt

    scores = np.full(CELLS * CELLS, np.nan)
    scores[archive.data("index")] = archive.data("objective")
    figure, axes = plt.subplots(figsize=(6, 5), layout="constrained")
    image = axes.imshow(scores.reshape(CELLS, CELLS).T, origin="lower", extent=(0, 1, 0, 1))
    figure.colorbar(image, label="score (minus energy)")
    axes.plot(0.15, 0.15, "r^", label="start")
    axes.set(xlabel="final x", ylabel="final y", title=f"{archive.stats.coverage:.1%} of the cells")
    axes.legend(loc="upper right")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--coverage", type=float, default=1.0, help="stop at this share of the cells")
    parser.add_argument("--evaluations", type=int, default=1_000_000)
    parser.add_argument("--plot", type=Path, help="draw the archive in this file")
    options = parser.parse_args()

    began = time.process_time()
    task = glassbot.Task("kheperax", set={"robot.sensor_models.laser.nothing": -1})
    archive, spent = search(task, options.seed, options.coverage, options.evaluations)
    seconds = time.process_time() - began
    print(f"{archive.stats.coverage:.1%} coverage after {spent:,} evaluations")
    print(f"{seconds:.2f} CPU-seconds, and {began:.2f} before that for imports")
    if options.plot:
        plot(archive, options.plot)


if __name__ == "__main__":
    main()
