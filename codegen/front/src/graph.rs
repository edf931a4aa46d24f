//! Ordering things by what they depend on. A graph is each node's list of successors.

/// The groups of nodes that reach each other, each after all groups that it reaches.
///
/// This is Tarjan's algorithm with a stack of its own, since chains can be long.
pub(crate) fn components(graph: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    let mut groups = Vec::new();
    // 0 before a node is seen, and then the lowest place in `pending`, from 1, that it is known to reach.
    let mut lowest = vec![0; graph.len()];
    let mut pending = Vec::new();
    // Each node on the way, its place in `pending`, and how many of its successors are handled.
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for root in 0..graph.len() {
        let mut unseen = (lowest[root] == 0).then_some(root);
        loop {
            if let Some(node) = unseen.take() {
                pending.push(node);
                lowest[node] = pending.len();
                path.push((node, pending.len(), 0));
            }
            let Some((node, place, handled)) = path.last_mut() else {
                break;
            };
            match graph[*node].get(*handled) {
                Some(&next) if lowest[next] == 0 => unseen = Some(next),
                Some(&next) => {
                    lowest[*node] = lowest[*node].min(lowest[next]);
                    *handled += 1;
                }
                None => {
                    if lowest[*node] == *place {
                        let group: Vec<usize> = pending.drain(*place - 1..).rev().collect();
                        group.iter().for_each(|&member| lowest[member] = DONE);
                        groups.push(group);
                    }
                    path.pop();
                }
            }
        }
    }
    groups
}

/// Whether the nodes of one of the [`components`] depend on themselves.
pub(crate) fn is_cycle(graph: &[Vec<usize>], group: &[usize]) -> bool {
    group.len() > 1 || graph[group[0]].contains(&group[0])
}
