"""Writes scipy.json, the answers that the statistics are tested against. Run it in this folder."""

import json

import numpy as np
import scipy
from scipy import stats

random = np.random.default_rng(5)


def rank_case(sizes: tuple[int, int], shift: float, digits: int) -> dict[str, object]:
    """Fewer digits make more ties."""
    first = np.round(random.normal(shift, 1, sizes[0]), digits)
    second = np.round(random.normal(0, 1, sizes[1]), digits)
    result = stats.mannwhitneyu(first, second)
    return {"first": first.tolist(), "second": second.tolist(), "u": result.statistic, "p": result.pvalue}


def median_case(size: int, digits: int) -> dict[str, object]:
    sample = np.round(random.exponential(1, size), digits)
    interval = stats.bootstrap([sample], np.median, method="percentile", n_resamples=100_000, rng=random)
    quartiles = np.quantile(sample, [0.25, 0.5, 0.75]).tolist()
    return {"sample": sample.tolist(), "quartiles": quartiles, "interval": list(interval.confidence_interval)}


def rate_case(events: int, trials: int) -> dict[str, object]:
    low = stats.beta.ppf(0.025, events, trials - events + 1) if events > 0 else 0
    high = stats.beta.ppf(0.975, events + 1, trials - events) if events < trials else 1
    return {"events": events, "trials": trials, "interval": [low, high], "p": stats.binomtest(events, trials).pvalue}


sizes = [(1, 1), (2, 3), (5, 5), (8, 8), (8, 40), (9, 9), (30, 30), (45, 12)]
counts = [(0, 1), (1, 1), (0, 30), (3, 10), (15, 30), (21, 30), (12, 3000), (0, 10**7), (7, 10**9), (499_000, 10**6)]
cases = {
    "ranks": [rank_case(size, shift, digits) for size in sizes for shift in (0, 1.5) for digits in (0, 5)],
    "medians": [median_case(size, digits) for size in (10, 30, 101) for digits in (1, 4)],
    "rates": [rate_case(*count) for count in counts],
}
lists = [f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]" for name, rows in cases.items()]
with open("scipy.json", "w") as file:
    file.write(f'{{"scipy": "{scipy.__version__}",\n' + ",\n".join(lists) + "}\n")
