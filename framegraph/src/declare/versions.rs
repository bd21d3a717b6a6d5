//! Turns handles into edges: a read needs a live, written version, and a write makes the next.

use super::{Access, Graph, Origin, Part, Resource, Target, Use, VersionRef, topology::Version};
use crate::{Error, Exported};

/// Stands for the caller where an export is at fault.
const EXPORT: &str = "(export)";

impl Graph<'_> {
    pub(crate) fn version(&self, at: VersionRef) -> Result<Version, Error> {
        match at.graph == self.id {
            true => Ok(self.topology.versions[at.version as usize]),
            false => Err(Error::Foreign { pass: self.open_pass_name() }),
        }
    }

    /// Records that the open pass uses a version, and returns the index of that use.
    pub(crate) fn add_use(&mut self, at: VersionRef, access: Access, part: Part) -> Result<usize, Error> {
        let Version { resource, overwriter, .. } = self.version(at)?;
        let pass = self.passes.len() as u32 - 1;
        let mut used = Use { pass, resource, version: at.version, access, part, fresh: false };
        self.check_exists(&used).map_err(|why| self.misfit(self.resource_name(resource), why))?;
        let unfilled =
            self.resources[resource as usize].parts(part).any(|part| self.filled_since[part] > at.version);
        used.fresh = unfilled && access.writes();
        self.check_order(&used, overwriter.filter(|&other| other != pass), at.as_it_was)?;
        if unfilled && !access.writes() {
            return Err(Error::Unwritten {
                pass: self.open_pass_name(),
                resource: self.resource_name(resource),
            });
        }
        self.check_usage(&used).map_err(|why| self.misfit(self.resource_name(resource), why))?;
        self.topology.uses.push(used);
        self.topology.passes[pass as usize].end += 1;
        Ok(self.topology.uses.len() - 1)
    }

    /// Records a write, and moves the handle on to the version that it makes.
    pub(crate) fn add_write(
        &mut self,
        at: &mut VersionRef,
        access: Access,
        part: Part,
    ) -> Result<usize, Error> {
        let index = self.add_use(*at, access, part)?;
        let Use { pass, resource, .. } = self.topology.uses[index];
        let versions = &mut self.topology.versions;
        versions[at.version as usize].overwriter = Some(pass);
        *at = VersionRef { version: versions.len() as u32, as_it_was: false, ..*at };
        versions.push(Version { resource, writer: Some(pass), overwriter: None });
        for part in self.resources[resource as usize].parts(part) {
            self.filled_since[part] = self.filled_since[part].min(at.version);
        }
        Ok(index)
    }

    pub(crate) fn write_texture(&mut self, target: Target<'_>, access: Access) -> Result<usize, Error> {
        let part = Part { mip: target.part.mip.or(Some(0)), ..target.part };
        self.add_write(&mut target.texture.at, access, part)
    }

    pub(crate) fn export_version(&mut self, at: VersionRef, to: Exported) -> Result<(), Error> {
        let found = self.version(at).map_err(|_| Error::Foreign { pass: EXPORT.into() })?;
        let resource = found.resource as usize;
        if !matches!(self.resources[resource].origin, Origin::Transient) {
            let why = "only a transient texture can be exported, and only once".into();
            return Err(Error::Misfit {
                pass: EXPORT.into(),
                resource: self.resource_name(found.resource),
                why,
            });
        }
        if found.writer.is_none() {
            return Err(Error::Unwritten {
                pass: EXPORT.into(),
                resource: self.resource_name(found.resource),
            });
        }
        self.resources[resource].origin = Origin::Exported { version: at.version, to };
        self.topology.resources[resource].transient = false;
        found.overwriter.map_or(Ok(()), |writer| Err(self.stale(EXPORT.into(), found.resource, writer)))
    }

    pub(crate) fn misfit(&self, resource: String, why: String) -> Error {
        Error::Misfit { pass: self.open_pass_name(), resource, why }
    }

    pub(crate) fn open_pass_name(&self) -> String {
        self.pass_names().pop().unwrap_or_default()
    }

    fn check_order(&self, used: &Use, overwriter: Option<u32>, as_it_was: bool) -> Result<(), Error> {
        let resource = || self.resource_name(used.resource);
        let clashes = |other: &Use| {
            let writes = other.access.writes() || used.access.writes();
            other.resource == used.resource && writes && other.part.overlaps(used.part)
        };
        match (overwriter, &self.resources[used.resource as usize].origin) {
            (Some(first), _) if used.access.writes() => Err(Error::TwoWriters {
                first: self.pass_name(first),
                second: self.open_pass_name(),
                resource: resource(),
            }),
            (Some(writer), _) if !as_it_was => Err(self.stale(self.open_pass_name(), used.resource, writer)),
            (_, &Origin::Exported { version, .. }) if used.access.writes() && version == used.version => {
                Err(self.stale(EXPORT.into(), used.resource, used.pass))
            }
            _ if self.topology.uses_of(used.pass as usize).iter().any(clashes) => {
                Err(Error::Feedback { pass: self.open_pass_name(), resource: resource() })
            }
            _ => Ok(()),
        }
    }

    fn stale(&self, pass: String, resource: u32, writer: u32) -> Error {
        Error::Stale { pass, resource: self.resource_name(resource), writer: self.pass_name(writer) }
    }
}

impl Resource<'_> {
    /// The places of a part's mips and layers in the graph's `filled_since`.
    pub(crate) fn parts(&self, part: Part) -> impl Iterator<Item = usize> + use<> {
        let (mips, layers, stride) =
            self.desc.map_or((0..1, 0..1, 1), |d| (part.mips(&d), part.layers(&d), d.mips));
        let first = self.first_part;
        layers.flat_map(move |layer| mips.clone().map(move |mip| first + (layer * stride + mip) as usize))
    }
}
