//! A frame's wind, skins and morphs, for the vertex stage.

use bytemuck::Pod;
use specula_ecs::Deformations;
use specula_framegraph::{Bindings, Buffer, Graph, Offers};

/// Each is there only if a mesh in sight needs it.
#[derive(Clone, Copy)]
pub(crate) struct DeformationBuffers {
    records: Option<Buffer>,
    joints: Option<Buffer>,
    morphs: Option<Buffer>,
}

impl DeformationBuffers {
    pub fn upload<'f>(graph: &mut Graph<'f>, all: &'f Deformations) -> Self {
        fn upload<'f, T: Pod>(graph: &mut Graph<'f>, name: &'static str, list: &'f [T]) -> Option<Buffer> {
            (!list.is_empty()).then(|| graph.upload(name, list))
        }
        Self {
            records: upload(graph, "deformations", &all.records),
            joints: upload(graph, "joints", &all.joints),
            morphs: upload(graph, "morphs", &all.morphs),
        }
    }
}

impl Bindings for DeformationBuffers {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("deformations", self.records).read("joints", self.joints).read("morphs", self.morphs);
    }
}
