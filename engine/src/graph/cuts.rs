//! The fewest imports whose removal would break a cycle: a minimum feedback arc set.
//!
//! Any order of the nodes gives one such set, the arcs that point backwards. So this searches for the
//! order in which those weigh least.

use itertools::Itertools;
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::cycles;

/// The problem is NP-hard, and an exact answer takes a step for each subset of the nodes.
const MAX_EXACT_NODES: usize = 16;

/// About how many steps the search in a larger cycle may take for each of its nodes.
const EFFORT: usize = 20_000;

/// Past this many arcs, no second look is taken at whether each cut is needed.
const MAX_PRUNED_ARCS: usize = 3_000;

/// What it costs to cut an arc.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub imports: usize,
    /// Of two cuts with as many imports, the one with more arcs that are at fault anyway wins.
    pub is_at_fault: bool,
}

impl Weight {
    fn cost(self) -> i64 {
        ((self.imports as i64) << 20) + i64::from(!self.is_at_fault)
    }
}

/// Nodes that all lead to each other.
#[derive(Clone)]
pub struct Cycle {
    /// Sorted.
    pub members: Vec<usize>,
    /// The arcs without which no ring is left, sorted.
    pub cuts: Vec<(usize, usize)>,
    /// Whether it is certain that no smaller cut would do.
    pub is_fewest: bool,
}

/// Each pair of nodes may be given once, and no arc may lead from a node to itself.
pub fn cycles_with_cuts(arcs: &[((usize, usize), Weight)]) -> Vec<Cycle> {
    let all = cycles(arcs.iter().map(|(ends, _)| *ends));
    let places = all.iter().enumerate().flat_map(|(cycle, members)| {
        members.iter().enumerate().map(move |(index, node)| (*node, (cycle, index)))
    });
    let places: FxHashMap<usize, (usize, usize)> = places.collect();
    let mut within = vec![Vec::new(); all.len()];
    for ((from, to), weight) in arcs {
        if let Some((from, to)) = places.get(from).zip(places.get(to)).filter(|(a, b)| a.0 == b.0) {
            within[from.0].push(Arc { from: from.1, to: to.1, cost: weight.cost() });
        }
    }
    let cut = |(members, arcs): (Vec<usize>, Vec<Arc>)| {
        let is_fewest = members.len() <= MAX_EXACT_NODES;
        let cuts = if is_fewest {
            backward(&arcs, &best_order(members.len(), &arcs)).collect()
        } else {
            needed(&arcs, &good_order(members.len(), &arcs))
        };
        let cuts = cuts.iter().map(|arc| (members[arc.from], members[arc.to])).sorted().collect();
        Cycle { members, cuts, is_fewest }
    };
    all.into_iter().zip(within).map(cut).collect()
}

#[derive(Clone, Copy)]
struct Arc {
    from: usize,
    to: usize,
    cost: i64,
}

fn backward<'a>(arcs: &'a [Arc], order: &[usize]) -> impl Iterator<Item = Arc> + use<'a> {
    let positions = positions(order);
    arcs.iter().copied().filter(move |arc| positions[arc.from] > positions[arc.to])
}

fn positions(order: &[usize]) -> Vec<usize> {
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, node)| positions[*node] = position);
    positions
}

/// The best order of a set of nodes is that of all but one of them, and then that one.
fn best_order(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    // For each node and each set, as bits, what its arcs into that set cost.
    let mut into = vec![vec![0; 1 << nodes]; nodes];
    arcs.iter().for_each(|arc| into[arc.from][1 << arc.to] = arc.cost);
    for costs in &mut into {
        for set in 1..costs.len() {
            let rest = set & (set - 1);
            costs[set] = costs[rest] + costs[set ^ rest];
        }
    }
    let mut best = vec![(0, 0); 1 << nodes];
    for set in 1..best.len() {
        let members = (0..nodes).filter(|node| set & (1 << node) != 0);
        let costs = members.map(|last| (best[set ^ (1 << last)].0 + into[last][set], last));
        best[set] = costs.min().unwrap_or_default();
    }
    let (mut order, mut set) = (Vec::new(), best.len() - 1);
    while set != 0 {
        order.insert(0, best[set].1);
        set ^= 1 << best[set].1;
    }
    order
}

/// Moves one node at a time to where it costs least. Once no move helps, it starts again from the best
/// order so far with a part reversed. The effort is counted in steps, so the result is always the same.
fn good_order(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    // For each node, what it costs more to stand after each neighbour than before it.
    let mut neighbours = vec![Vec::new(); nodes];
    for arc in arcs {
        neighbours[arc.from].push((arc.to, arc.cost));
        neighbours[arc.to].push((arc.from, -arc.cost));
    }
    let surplus = |node: &usize| -neighbours[*node].iter().map(|(_, cost)| cost).sum::<i64>();
    let mut order = Vec::from_iter((0..nodes).sorted_by_cached_key(surplus));
    let (mut best, mut steps) = ((i64::MAX, Vec::new()), 0);
    for round in 1.. {
        let mut at = positions(&order);
        while steps < EFFORT * nodes {
            let moved: usize =
                (0..nodes).map(|it| sift(it, &neighbours[it], &mut order, &mut at)).sum();
            steps += moved + 2 * arcs.len();
            if moved == 0 {
                break;
            }
        }
        let cost = backward(arcs, &order).map(|arc| arc.cost).sum();
        if cost <= best.0 {
            best = (cost, order);
        }
        if steps >= EFFORT * nodes {
            break;
        }
        let [one, other] = [0, 1].map(|it| crate::tree::digest_of((round, it)) % nodes as u64);
        order = best.1.clone();
        order[one.min(other) as usize..=one.max(other) as usize].reverse();
    }
    best.1
}

/// Moves `node` to where its arcs cost least, and tells how far that was.
fn sift(node: usize, neighbours: &[(usize, i64)], order: &mut [usize], at: &mut [usize]) -> usize {
    let here = at[node];
    let passed = neighbours.iter().map(|(other, cost)| (at[*other], *cost)).sorted_unstable();
    let passed =
        passed.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
    let (mut cost, mut cost_here, mut best) = (0, 0, (0, 0));
    for (position, change) in passed {
        cost += change;
        cost_here += if position < here { change } else { 0 };
        best = best.min((cost, position + usize::from(position < here)));
    }
    let there = if best.0 < cost_here { best.1 } else { here };
    if there < here {
        order[there..=here].rotate_right(1);
    } else {
        order[here..=there].rotate_left(1);
    }
    (here.min(there)..=here.max(there)).for_each(|position| at[order[position]] = position);
    here.abs_diff(there)
}

/// The backward arcs, without those that would close no ring once the others are gone.
fn needed(arcs: &[Arc], order: &[usize]) -> Vec<Arc> {
    let mut cuts = Vec::from_iter(backward(arcs, order).sorted_by_key(|arc| -arc.cost));
    if arcs.len() <= MAX_PRUNED_ARCS {
        let mut kept: DiGraphMap<usize, ()> = arcs.iter().map(|arc| (arc.from, arc.to)).collect();
        cuts.iter().for_each(|arc| _ = kept.remove_edge(arc.from, arc.to));
        cuts.retain(|arc| {
            let closes = has_path_connecting(&kept, arc.to, arc.from, None);
            kept.extend((!closes).then_some((arc.from, arc.to)));
            closes
        });
    }
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_arcs(random: &mut fastrand::Rng, nodes: usize) -> Vec<((usize, usize), Weight)> {
        let (share, mut arcs) = (random.usize(10..60), Vec::new());
        for ends in itertools::iproduct!(0..nodes, 0..nodes).filter(|(from, to)| from != to) {
            let weight = Weight { imports: random.usize(1..9), is_at_fault: random.bool() };
            arcs.extend((random.usize(..100) < share).then_some((ends, weight)));
        }
        arcs
    }

    fn cuts_of(arcs: &[((usize, usize), Weight)]) -> Vec<(usize, usize)> {
        cycles_with_cuts(arcs).into_iter().flat_map(|cycle| cycle.cuts).collect()
    }

    #[test]
    fn a_small_cycle_is_cut_with_no_more_imports_than_any_order_needs() {
        let mut random = fastrand::Rng::with_seed(1);
        for nodes in (2..=6).cycle().take(150) {
            let arcs = random_arcs(&mut random, nodes);
            let imports = |is_cut: &dyn Fn(&(usize, usize)) -> bool| -> usize {
                arcs.iter().filter(|arc| is_cut(&arc.0)).map(|arc| arc.1.imports).sum()
            };
            let orders = (0..nodes).permutations(nodes);
            let fewest = orders.map(|at| imports(&|(from, to)| at[*from] > at[*to])).min();
            let cuts = cuts_of(&arcs);
            assert_eq!(Some(imports(&|ends| cuts.contains(ends))), fewest);
        }
    }

    #[test]
    fn the_cuts_leave_no_ring_and_each_is_needed() {
        let mut random = fastrand::Rng::with_seed(2);
        for nodes in [3, 9, 14, 17, 24, 30] {
            let arcs = random_arcs(&mut random, nodes);
            let cuts = cuts_of(&arcs);
            let kept = arcs.iter().map(|arc| arc.0).filter(|ends| !cuts.contains(ends));
            let kept = Vec::from_iter(kept);
            assert!(cycles(kept.clone()).is_empty());
            assert!(cuts.iter().all(|cut| !cycles(kept.iter().chain([cut]).copied()).is_empty()));
        }
    }

    #[test]
    fn the_search_for_large_cycles_finds_the_best_order_of_small_ones() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..12 {
            let arc = |((from, to), it): (_, Weight)| Arc { from, to, cost: it.imports as i64 };
            let arcs = Vec::from_iter(random_arcs(&mut random, 13).into_iter().map(arc));
            let cost = |order: Vec<usize>| backward(&arcs, &order).map(|it| it.cost).sum::<i64>();
            assert_eq!(cost(good_order(13, &arcs)), cost(best_order(13, &arcs)));
        }
    }
}
