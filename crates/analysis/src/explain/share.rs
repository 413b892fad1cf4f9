//! Relative frequencies.

use serde::Serialize;
use std::collections::BTreeMap;

/// How often one value occurs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share<T> {
    /// The value.
    pub name: T,
    /// Its relative frequency, from 0 to 1.
    pub share: f64,
}

/// The relative frequency of each distinct item, commonest first.
pub(super) fn shares<T: Ord>(items: impl Iterator<Item = T>) -> Vec<Share<T>> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0.0) += 1.0;
    }
    let total: f64 = counts.values().sum();
    let mut shares: Vec<Share<T>> =
        counts.into_iter().map(|(name, count)| Share { name, share: count / total }).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}
