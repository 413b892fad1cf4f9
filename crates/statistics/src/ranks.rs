//! The Mann-Whitney test, and Holm's correction for making many tests.

use serde::{Deserialize, Serialize};

/// Up to this size of the smaller sample, and without ties, the p-value is exact. SciPy chooses alike.
const LARGEST_EXACT: usize = 8;

/// The result of a Mann-Whitney U test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankTest {
    /// The pairs in which the first sample's value is the greater. A tie counts half.
    pub u: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// Vargha and Delaney's A: `u` as a share of all pairs, so 0.5 means no difference.
    pub effect: f64,
}

/// The Mann-Whitney U test (Wilcoxon rank-sum test) of two independent samples.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> RankTest {
    let tagged = |sample: &[f64], is_first| sample.iter().map(|&value| (value, is_first)).collect::<Vec<_>>();
    let mut pooled = [tagged(first, true), tagged(second, false)].concat();
    pooled.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut u = 0.0;
    let mut seconds_below = 0.0;
    let mut ties = 0.0;
    for equals in pooled.chunk_by(|(a, _), (b, _)| a == b) {
        let count = equals.len() as f64;
        let firsts = equals.iter().filter(|&&(_, is_first)| is_first).count() as f64;
        u += firsts * (seconds_below + (count - firsts) / 2.0);
        seconds_below += count - firsts;
        ties += count * count * count - count;
    }

    let fewer = first.len().min(second.len());
    let more = first.len().max(second.len());
    let pairs = (fewer * more) as f64;
    let total = pooled.len() as f64;
    let nearer_end = u.min(pairs - u);
    let tail = if ties == 0.0 && fewer <= LARGEST_EXACT {
        exact_tail(fewer, more, nearer_end as usize)
    } else {
        let variance = pairs / 12.0 * (total + 1.0 - ties / (total * (total - 1.0)));
        // The normal approximation, with corrections for ties and for continuity (the 0.5).
        libm::erfc((pairs / 2.0 - nearer_end - 0.5) / (2.0 * variance.max(0.0)).sqrt()) / 2.0
    };
    RankTest { u, p: (2.0 * tail).min(1.0), effect: u / pairs }
}

/// The chance that U is at most `limit`. The number of orders that give each U is a coefficient of
/// the product over i of (1 - x^(more + i)) / (1 - x^i).
fn exact_tail(fewer: usize, more: usize, limit: usize) -> f64 {
    let mut orders = vec![0.0; limit + 1];
    let mut all_orders = 1.0;
    orders[0] = 1.0;
    for i in 1..=fewer {
        for u in (more + i..=limit).rev() {
            orders[u] -= orders[u - more - i];
        }
        for u in i..=limit {
            orders[u] += orders[u - i];
        }
        all_orders *= (more + i) as f64 / i as f64;
    }
    orders.iter().sum::<f64>() / all_orders
}

/// Holm-Bonferroni adjusted p-values, in the order given. They control the family-wise error rate.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = p_values.to_vec();
    let mut highest = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}
