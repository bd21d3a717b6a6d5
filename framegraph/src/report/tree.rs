//! A report's group hierarchy and edges, by index instead of by name.

use foldhash::HashMap;
use serde::Serialize;

use super::{data::Report, text::stem};

/// The most members that are drawn side by side.
const MAX_MEMBERS: usize = 64;

/// A child of a group: a pass or another group.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Member {
    /// An index into [`Report::passes`].
    Pass(usize),
    /// An index into [`Tree::branches`].
    Branch(usize),
}

/// The frame, or a group in it.
pub(super) struct Branch {
    pub name: String,
    /// The children, in the order of their first passes. Groups with no pass are left out.
    pub members: Vec<Member>,
    /// The suffix of the names in it, such as `.mirror_1`.
    suffix: String,
}

impl Branch {
    /// A name without the suffix that all in this branch have.
    pub fn local(&self, name: &str) -> String {
        let (stem, number) = name.split_at(stem(name).len());
        stem.strip_suffix(&self.suffix).unwrap_or(stem).to_owned() + number
    }
}

/// An [`Edge`](super::Edge), with indices into the report in place of names.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
    pub resource: usize,
    pub data: bool,
}

/// The hierarchy. A report's fields are public, so names that refer to nothing are skipped.
pub(super) struct Tree {
    /// The frame, then [`Report::groups`], then the pieces that large groups were split into.
    pub branches: Vec<Branch>,
    pub links: Vec<Link>,
}

impl Tree {
    pub fn new(report: &Report) -> Self {
        let names = std::iter::once("frame").chain(report.groups.iter().map(|group| &*group.name));
        let mut branches: Vec<_> = names
            .map(|name| Branch { name: name.into(), members: Vec::new(), suffix: String::new() })
            .collect();
        let groups = places(report.groups.iter().map(|group| &group.name));
        let find =
            |name: &Option<String>| name.as_ref().and_then(|name| groups.get(name)).map(|place| place + 1);
        for (place, pass) in report.passes.iter().enumerate() {
            let mut branch = find(&pass.group).unwrap_or(0);
            branches[branch].members.push(Member::Pass(place));
            // A group joins its parent when it gets its first member.
            while branch > 0 && branches[branch].members.len() == 1 {
                let parent =
                    find(&report.groups[branch - 1].parent).filter(|&parent| parent < branch).unwrap_or(0);
                branches[parent].members.push(Member::Branch(branch));
                branch = parent;
            }
        }
        let mut tree = Self { branches, links: links(report) };
        tree.find_suffixes(report, 0);
        tree
    }

    /// A report does not say which groups are plain, but the names of their passes show it.
    fn find_suffixes(&mut self, report: &Report, branch: usize) {
        for member in self.branches[branch].members.clone() {
            let Member::Branch(inner) = member else { continue };
            let outer = &self.branches[branch];
            let longer = format!("{}.{}", outer.suffix, outer.local(stem(&self.branches[inner].name)));
            let named = self.passes(member).iter().all(|&pass| report.passes[pass].name.contains(&longer));
            self.branches[inner].suffix = if named { longer } else { outer.suffix.clone() };
            self.find_suffixes(report, inner);
        }
    }

    /// Splits each large branch into runs of members. That keeps a drawing readable, and the
    /// layout time linear in the number of passes.
    pub fn split_large_branches(mut self) -> Self {
        for branch in 0..self.branches.len() {
            while self.branches[branch].members.len() > MAX_MEMBERS {
                for run in std::mem::take(&mut self.branches[branch].members).chunks(MAX_MEMBERS / 2) {
                    let passes = || run.iter().flat_map(|&member| self.passes(member));
                    let [first, last] = [passes().min(), passes().max()].map(|end| end.unwrap_or(0) + 1);
                    let member = Member::Branch(self.branches.len());
                    let (name, suffix) =
                        (format!("passes {first} to {last}"), self.branches[branch].suffix.clone());
                    self.branches.push(Branch { name, members: run.into(), suffix });
                    self.branches[branch].members.push(member);
                }
            }
        }
        self
    }

    /// A member's full name.
    pub fn name<'n>(&'n self, report: &'n Report, member: Member) -> &'n str {
        match member {
            Member::Pass(place) => &report.passes[place].name,
            Member::Branch(branch) => &self.branches[branch].name,
        }
    }

    /// The passes in a member, at any depth.
    pub fn passes(&self, member: Member) -> Vec<usize> {
        match member {
            Member::Pass(place) => vec![place],
            Member::Branch(branch) => {
                self.branches[branch].members.iter().flat_map(|&inner| self.passes(inner)).collect()
            }
        }
    }
}

fn links(report: &Report) -> Vec<Link> {
    let passes = places(report.passes.iter().map(|pass| &pass.name));
    let resources = places(report.resources.iter().map(|resource| &resource.name));
    let edges =
        report.passes.iter().enumerate().flat_map(|(to, pass)| pass.after.iter().map(move |edge| (to, edge)));
    edges
        .filter_map(|(to, edge)| {
            Some(Link {
                from: *passes.get(&edge.pass)?,
                to,
                resource: *resources.get(&edge.resource)?,
                data: edge.data,
            })
        })
        .collect()
}

pub(super) fn places<'n>(names: impl Iterator<Item = &'n String>) -> HashMap<&'n String, usize> {
    names.zip(0..).collect()
}
