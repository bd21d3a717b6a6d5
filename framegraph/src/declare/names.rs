//! Full names: `opaque`, `opaque.mirror_1`, `planar_mirror#2`. Made only for labels and messages.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::Graph;

/// The name of a pass, a resource or a group: any text.
pub type Name = Cow<'static, str>;

pub(crate) struct Group {
    pub name: Name,
    pub parent: usize,
    /// Whether its name ends the names of what it holds.
    pub suffix: bool,
}

impl Graph<'_> {
    /// A name with its group's suffix.
    pub(crate) fn qualified(&self, name: &str, group: usize) -> String {
        let Group { name: suffix, parent, suffix: named } = &self.groups[group];
        match (group, named) {
            (0, _) => name.to_owned(),
            (_, false) => self.qualified(name, *parent),
            (_, true) => format!("{}.{suffix}", self.qualified(name, *parent)),
        }
    }

    pub(crate) fn pass_names(&self) -> Vec<String> {
        numbered(self.passes.iter().map(|pass| self.qualified(&pass.name, pass.group)))
    }

    /// Those that the executor keeps by name choose first, so that no transient takes their name away.
    pub(crate) fn resource_names(&self) -> Vec<String> {
        let mut turns: Vec<_> = self.resources.iter().enumerate().collect();
        turns.sort_by_key(|(_, resource)| !resource.origin.is_kept());
        let unique =
            numbered(turns.iter().map(|(_, resource)| self.qualified(&resource.name, resource.group)));
        let mut names = vec![String::new(); turns.len()];
        turns.iter().zip(unique).for_each(|(&(index, _), name)| names[index] = name);
        names
    }

    pub(crate) fn group_names(&self) -> Vec<String> {
        numbered(self.groups.iter().map(|group| self.qualified(&group.name, group.parent)))
    }

    pub(crate) fn pass_name(&self, pass: u32) -> String {
        self.name_for_mistake(Self::pass_names, pass)
    }

    pub(crate) fn resource_name(&self, resource: u32) -> String {
        self.name_for_mistake(Self::resource_names, resource)
    }

    /// One name costs as much as all, and one mistake brings many more, which nobody will see.
    fn name_for_mistake(&self, all: fn(&Self) -> Vec<String>, index: u32) -> String {
        if self.mistake.is_some() { String::new() } else { all(self).swap_remove(index as usize) }
    }
}

/// Tells equal names apart.
fn numbered(names: impl Iterator<Item = String>) -> Vec<String> {
    let (mut counts, mut taken) = (HashMap::<String, u32>::default(), HashSet::default());
    let unique = |name: String| {
        let mut candidate = name.clone();
        while !taken.insert(candidate.clone()) {
            let count = counts.entry(name.clone()).or_insert(1);
            *count += 1;
            candidate = format!("{name}#{count}");
        }
        candidate
    };
    names.map(unique).collect()
}
