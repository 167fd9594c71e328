//! Chooses what to fold, from sizes alone.
//!
//! Nodes are weighed in groups, since a large value may be needed only on the way to a small one,
//! and a large constant may die only once all its slices are folded. A group that costs too much
//! is split, and its parts are weighed in turn.

use std::collections::BTreeMap;

use foldhash::HashMap;
use foldir_ir::{Body, Growth, Repetition, Traits, Use};
use petgraph::unionfind::UnionFind;

use super::Reason;
use super::graph::{Graph, State};
use crate::Budget;
use crate::stored::address;

/// In a larger group, a chain of ops that ends too large is given up at once. Weighing the rest
/// again after each op would take quadratic time.
const LONG: usize = 64;

/// Open nodes that are folded together, in rising order.
pub(super) type Group = Vec<usize>;

#[derive(Clone, Copy, Default)]
struct Cost {
    added: u64,
    freed: u64,
    /// Whether a value that cannot be a constant would have to be one.
    is_impossible: bool,
    /// Whether it would store data over again, repeated or in wider elements.
    is_expansion: bool,
}

impl Cost {
    fn growth(self) -> u64 {
        if self.is_impossible { u64::MAX } else { self.added.saturating_sub(self.freed) }
    }
}

impl Graph {
    /// Leaves the ops that later passes expect to find, though what is computed from them may fold:
    /// those that give unspecified elements, and fills. A budget that was asked for pays for a fill,
    /// unless that starts a sum, but the one that `is_default` does not. Says whether that alone has kept one.
    pub(super) fn leave_destinations(&mut self, bodies: &[&Body], is_default: bool) -> bool {
        let mut has_kept_for_sum = false;
        let starts_sum = |usage: Use<'_>| usage.update().is_some() && usage.user().has_regions();
        for node in self.nodes.iter_mut().filter(|node| node.state == State::Open) {
            let op = node.op(bodies);
            let is_kept_fill = op.interface::<Repetition>() == Some(Repetition::Fill)
                && (is_default || op.result_at(0).uses().any(starts_sum));
            has_kept_for_sum |= is_kept_fill && !is_default;
            if is_kept_fill || op.has(Traits::UNINITIALIZED) {
                (node.state, node.obstacle) = (State::Left(None), None);
            }
        }
        has_kept_for_sum
    }

    /// Selects what does not grow the module, or with `is_unlimited` all that can be stored. Gives
    /// the groups that remain.
    pub(super) fn select_free(&mut self, is_unlimited: bool) -> Vec<Group> {
        let mut open = Group::new();
        for index in 0..self.nodes.len() {
            match self.nodes[index].state {
                State::Open if self.is_trivial(index) => self.select(&[index]),
                State::Open => open.push(index),
                _ => {}
            }
        }
        let (mut pending, mut growing) = (self.connected(&open), Vec::new());
        while let Some(group) = pending.pop() {
            match self.cost(&group) {
                cost if cost.is_impossible => pending.extend(self.split(group, true)),
                cost if cost.growth() == 0 || is_unlimited => self.select(&group),
                _ => growing.push(group),
            }
        }
        growing
    }

    /// Selects among `groups`, cheapest first, as far as `budget` allows.
    pub(super) fn select_within(
        &mut self,
        bodies: &[&Body],
        groups: Vec<Group>,
        budget: &mut Budget,
    ) {
        let keyed = |graph: &Self, group: Group| ((graph.cost(&group).growth(), group[0]), group);
        let mut queue: BTreeMap<_, _> = groups.into_iter().map(|own| keyed(self, own)).collect();
        loop {
            // What is sure not to fit is split first, so that its cheap parts get their turn.
            let is_too_dear = |growth: u64| budget.bytes_left().is_some_and(|left| growth > left);
            let dearest = queue.last_entry().filter(|entry| is_too_dear(entry.key().0));
            let next = dearest.map(|entry| entry.remove_entry()).or_else(|| queue.pop_first());
            let Some((_, group)) = next else { return };
            let cost @ Cost { added, freed, is_impossible, is_expansion } = self.cost(&group);
            let growth = Growth::new(self.nodes[group[group.len() - 1]].op(bodies), added, freed);
            if cost.growth() == 0 || (!is_impossible && budget.spend_on(growth, is_expansion)) {
                self.select(&group);
            } else {
                let parts = self.split(group, is_impossible || budget.bytes_left().is_some());
                queue.extend(parts.into_iter().map(|part| keyed(self, part)));
            }
        }
    }

    /// Whether a node and its inputs are all too small to matter.
    fn is_trivial(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        let mut all = node.inputs().map(|input| &self.nodes[input]).chain([node]);
        all.all(|node| node.weight() == 0 && node.obstacle.is_none())
    }

    fn select(&mut self, group: &[usize]) {
        for &index in group {
            self.nodes[index].state = State::Selected;
            for input in self.nodes[index].inputs() {
                self.nodes[input].uses -= self.nodes[index].op_count;
            }
        }
    }

    /// How many uses `group` makes of each node.
    fn uses_by(&self, group: &[usize]) -> HashMap<usize, usize> {
        let mut uses = HashMap::default();
        for node in group.iter().map(|&index| &self.nodes[index]) {
            node.inputs().for_each(|input| *uses.entry(input).or_default() += node.op_count);
        }
        uses
    }

    fn cost(&self, group: &[usize]) -> Cost {
        let (inner_uses, mut cost) = (self.uses_by(group), Cost::default());
        for &index in group {
            let node = &self.nodes[index];
            if node.uses > inner_uses.get(&index).copied().unwrap_or(0) {
                cost.added = cost.added.saturating_add(node.weight());
                cost.is_impossible |= node.obstacle.is_some();
                cost.is_expansion |= node.is_expansion && node.weight() > 0;
            }
        }
        // A resource goes only with the last op that refers to it.
        let mut dying_uses = HashMap::<usize, usize>::default();
        for (node, _) in inner_uses
            .iter()
            .map(|(&index, uses)| (&self.nodes[index], uses))
            .filter(|(node, uses)| node.uses == **uses)
        {
            let dies = match (&node.state, &node.ancestry.resource) {
                (State::Source, Some((resource, uses))) => {
                    let dying = dying_uses.entry(address(resource)).or_default();
                    *dying += node.op_count;
                    *dying == *uses
                }
                (state, _) => matches!(state, State::Source | State::Selected),
            };
            cost.freed = cost.freed.saturating_add(if dies { node.weight() } else { 0 });
        }
        cost
    }

    /// Divides `nodes` into groups that share no value or resource that matters.
    fn connected(&self, nodes: &[usize]) -> Vec<Group> {
        let mut sets = UnionFind::new(nodes.len());
        let mut first_to_touch = HashMap::default();
        for (position, &index) in nodes.iter().enumerate() {
            for touched in self.nodes[index].inputs().chain([index]) {
                let node = &self.nodes[touched];
                let key = match (&node.state, &node.ancestry.resource) {
                    _ if node.weight() == 0 && node.obstacle.is_none() => continue,
                    (State::Source, Some((resource, _))) => Err(address(resource)),
                    _ => Ok(touched),
                };
                sets.union(position, *first_to_touch.entry(key).or_insert(position));
            }
        }
        group_by(nodes, sets.into_labeling())
    }

    /// Smaller groups in place of one that cannot be folded whole. `is_by_size` says that any group
    /// that costs as much would be refused too.
    fn split(&mut self, group: Group, is_by_size: bool) -> Vec<Group> {
        let growth = self.cost(&group).growth();
        let rest = self.select_free_prefix(&group);
        if rest.len() < group.len() {
            return self.connected(&rest);
        }
        let parts = self.by_exit(&group);
        if parts.len() > 1 {
            return parts;
        }
        let mut next = group.last().copied();
        while let Some(index) = next {
            let node = &mut self.nodes[index];
            let reason = node.obstacle.clone().unwrap_or(Some(Reason::OverBudget(growth)));
            node.state = State::Left(reason);
            next = self.no_better_input(index).filter(|_| is_by_size && group.len() > LONG);
        }
        self.connected(&self.still_open(&group))
    }

    /// An open input of a node that is as impossible to store as that, or as large.
    fn no_better_input(&self, index: usize) -> Option<usize> {
        let node = &self.nodes[index];
        node.inputs().find(|&input| {
            let input = &self.nodes[input];
            let is_as_large = node.obstacle.is_none() && input.weight() >= node.weight();
            input.state == State::Open && (input.obstacle.is_some() || is_as_large)
        })
    }

    fn still_open(&self, group: &[usize]) -> Group {
        group.iter().copied().filter(|&index| self.nodes[index].state == State::Open).collect()
    }

    /// Selects the nodes that come before any value grows, as far as they are free, and gives the
    /// others.
    fn select_free_prefix(&mut self, group: &[usize]) -> Group {
        let mut prefix = Group::new();
        for &index in group {
            let node = &self.nodes[index];
            let inputs = || node.inputs();
            let is_ready = |input: usize| {
                self.nodes[input].state != State::Open || prefix.binary_search(&input).is_ok()
            };
            let input_weight =
                inputs().fold(0u64, |sum, input| sum.saturating_add(self.nodes[input].weight()));
            if node.obstacle.is_none() && node.weight() <= input_weight && inputs().all(is_ready) {
                prefix.push(index);
            }
        }
        for part in self.connected(&prefix) {
            if self.cost(&part).growth() == 0 {
                self.select(&part);
            }
        }
        self.still_open(group)
    }

    /// Groups each node with the one node that all its uses lead to, if there is one.
    fn by_exit(&self, group: &[usize]) -> Vec<Group> {
        let inner_uses = self.uses_by(group);
        let mut exits_of_users = HashMap::<usize, Option<usize>>::default();
        let mut exits = vec![0; group.len()];
        for (exit, &index) in exits.iter_mut().zip(group).rev() {
            let is_inner = inner_uses.get(&index) == Some(&self.nodes[index].uses);
            *exit =
                exits_of_users.get(&index).copied().flatten().filter(|_| is_inner).unwrap_or(index);
            for input in self.nodes[index].inputs() {
                let shared = exits_of_users.entry(input).or_insert(Some(*exit));
                *shared = shared.filter(|shared| shared == exit);
            }
        }
        group_by(group, exits)
    }
}

fn group_by(nodes: &[usize], labels: Vec<usize>) -> Vec<Group> {
    let mut labelled: Vec<_> = labels.into_iter().zip(nodes.iter().copied()).collect();
    labelled.sort_unstable();
    labelled
        .chunk_by(|a, b| a.0 == b.0)
        .map(|run| run.iter().map(|&(_, node)| node).collect())
        .collect()
}
