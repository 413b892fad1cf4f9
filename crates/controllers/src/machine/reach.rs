//! The states that a machine can reach from its start, by depth-first search.

/// The states that can be reached from state 0, in rising order.
///
/// `add_successors` is called once for each of them, and appends the states that it leads to. The caller thus
/// decides which go-tos count: all that are written, or only those that some input sequence fires.
pub fn reachable_states(state_count: usize, mut add_successors: impl FnMut(usize, &mut Vec<usize>)) -> Vec<usize> {
    let mut is_reached = vec![false; state_count];
    let mut stack = vec![0];
    while let Some(state) = stack.pop() {
        if !is_reached[state] {
            is_reached[state] = true;
            add_successors(state, &mut stack);
        }
    }
    (0..state_count).filter(|&state| is_reached[state]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reachable_state_is_visited_once_and_no_other() {
        let successors = [vec![3, 3], vec![0, 2], vec![2], vec![0, 4], vec![3]];
        let mut visits = [0; 5];
        let reached = reachable_states(5, |state, stack| {
            visits[state] += 1;
            stack.extend(&successors[state]);
        });
        assert_eq!(reached, [0, 3, 4]);
        assert_eq!(visits, [1, 0, 0, 1, 1]);
    }
}
