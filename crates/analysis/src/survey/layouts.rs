//! Which of a task's layouts a report shows.

use super::sample::TrialSample;
use glassbot_simulation::World;
use glassbot_simulation::task::Arena;
use std::cmp::Reverse;

/// Up to `count` layouts, in their own order. Half are those with most failures. The rest are chosen by
/// farthest-point sampling, so that a task with two cues shows both.
pub fn choose(world: &World, survey: &TrialSample, count: usize) -> Vec<usize> {
    let failures = survey.failures_by_layout(world);
    let mut candidates: Vec<usize> = (0..world.layouts.len()).filter(|&layout| failures[layout].is_some()).collect();
    candidates.sort_by_key(|&layout| Reverse(failures[layout]));
    let mut chosen: Vec<usize> = Vec::new();
    while chosen.len() < count && !candidates.is_empty() {
        let novelty = |layout: usize| {
            let arena = &world.layouts[layout].arena;
            chosen.iter().map(|&other| differences(arena, &world.layouts[other].arena)).min()
        };
        let takes_worst = chosen.len() < count.div_ceil(2) && failures[candidates[0]] > Some(0);
        let most_novel = || (0..candidates.len()).min_by_key(|&place| Reverse(novelty(candidates[place])));
        let place = if takes_worst { 0 } else { most_novel().unwrap_or(0) };
        chosen.push(candidates.remove(place));
    }
    chosen.sort_unstable();
    chosen
}

/// In how many ways two layouts differ. Having a cue at all counts besides where the cue lies.
fn differences(a: &Arena, b: &Arena) -> usize {
    let ways = [
        a.walls != b.walls || a.bounds != b.bounds,
        a.zones != b.zones,
        a.patches != b.patches,
        a.patches.is_empty() != b.patches.is_empty(),
        a.lights != b.lights,
        a.lights.is_empty() != b.lights.is_empty(),
    ];
    ways.into_iter().filter(|&differs| differs).count()
}
