use specula_ecs::{Mesh, records::MeshBatch};
pub trait Shim {
    fn lod_count(&self) -> usize {
        1
    }
    fn lod_indices(&self, l: usize) -> &[u32];
    fn is_reordered(&self) -> bool {
        false
    }
    fn submesh(&self, i: &[u32]) -> Mesh;
}
impl Shim for Mesh {
    fn lod_indices(&self, _: usize) -> &[u32] {
        self.indices()
    }
    fn submesh(&self, i: &[u32]) -> Mesh {
        Mesh::of(
            self.topology(),
            i.iter().map(|&i| self.vertices()[i as usize]).collect(),
            (0..i.len() as u32).collect(),
        )
        .unwrap()
    }
}
pub trait Shim2 {
    fn lod(self) -> usize;
}
impl Shim2 for MeshBatch {
    fn lod(self) -> usize {
        0
    }
}
