//! Directed graphs of names.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

#[derive(Clone, Default)]
pub struct Graph(BTreeMap<String, BTreeSet<String>>);

impl Graph {
    pub fn add(&mut self, from: &str, to: &str) {
        self.0.entry(from.to_owned()).or_default().insert(to.to_owned());
    }

    pub fn targets(&self, from: &str) -> impl Iterator<Item = &str> {
        self.0.get(from).into_iter().flatten().map(String::as_str)
    }

    /// A shortest way of at least one step, with both its ends.
    pub fn way<'a>(&'a self, from: &'a str, to: &str) -> Option<Vec<&'a str>> {
        let (mut ways, mut seen) = (VecDeque::from([vec![from]]), BTreeSet::new());
        while let Some(way) = ways.pop_front() {
            for next in self.targets(way[way.len() - 1]).filter(|&next| seen.insert(next)) {
                let longer = [&way[..], &[next]].concat();
                if next == to {
                    return Some(longer);
                }
                ways.push_back(longer);
            }
        }
        None
    }

    /// Each largest set of names that all lead to one another, in alphabetical order.
    pub fn circles(&self) -> BTreeSet<Vec<&str>> {
        let names = || self.0.keys().map(String::as_str);
        let are_joined = |one, other| self.way(one, other).and(self.way(other, one)).is_some();
        let circles = names().map(|one| Vec::from_iter(names().filter(|&it| are_joined(one, it))));
        circles.filter(|circle| !circle.is_empty()).collect()
    }
}
