//! GPU-driven grass. Specula culls the tiles for each view. A compute pass scatters tufts over the visible ones, and
//! counts them into the arguments of each tile's indexed indirect draw.

use specula::{
    ecs::{Aabb, Drawable, Extract, Fault, Shape},
    glam::{Affine3A, Vec4},
    passes::shader,
    prelude::*,
};

use crate::{
    Result,
    terrain::{self, Terrain},
};

/// A tile's side in metres, and in cells that may each have a tuft. The shaders have both too.
const TILE: f32 = 8.0;
const CELLS: u32 = 48;

struct GrassTile {
    corner: Vec2,
    /// The lowest and the highest point of the grass.
    heights: [f32; 2],
    tuft: Handle<Mesh>,
    splat: Handle<Image>,
}

impl Extract for GrassTile {
    type Record = Vec2;
    const NAME: &'static str = "grass";
    const CASTS_SHADOWS: bool = true;

    fn bounds(&self) -> Aabb {
        let [low, high] = self.heights;
        Aabb { min: Vec3::new(-1.0, low, -1.0), max: Vec3::new(TILE + 1.0, high, TILE + 1.0) }
    }

    fn record(&self, _: &Affine3A) -> std::result::Result<Vec2, Fault> {
        Ok(self.corner)
    }
}

impl Drawable for GrassTile {
    fn shape(&self) -> Shape {
        Shape::Mesh(self.tuft)
    }

    fn images(&self) -> impl IntoIterator<Item = Handle<Image>> {
        [self.splat]
    }
}

pub fn spawn(world: &mut World, assets: &mut Assets, renderer: &mut Renderer, terrain: &Terrain) -> Result {
    let (splat, tuft) = (terrain.splat, assets.add(tuft()?));
    let scatter =
        shader("scatter", concat!(include_str!("grass_scatter.wgsl"), include_str!("ground.wgsl")))?;
    let place = concat!(include_str!("grass.wgsl"), include_str!("ground.wgsl"));
    renderer.register_with::<GrassTile>(place, move |graph, scene, tiles| {
        let mut tufts =
            graph.buffer("tufts", u64::from(tiles.count * CELLS * CELLS) * size_of::<Vec4>() as u64);
        let splat = scene.image(graph, splat);
        let pass = graph.compute("scatter_grass", &scatter).with(tiles).with(scene).read("splat", splat);
        pass.fill("tufts", &mut tufts).write("draws", &mut tiles.draws).dispatch([CELLS, CELLS, tiles.count]);
        tiles.bindings.bind("tufts", tufts);
    })?;

    let bindings = vec![terrain.heights.clone()];
    let blades = assets.add(Material { double_sided: true, roughness: 0.7, bindings, ..Material::default() });
    for corner in (0..100).map(|tile| (Vec2::new((tile % 10) as f32, (tile / 10) as f32) - 5.0) * TILE) {
        let grid = (0..81).map(|point| corner + Vec2::new((point % 9) as f32, (point / 9) as f32));
        let extend = |[low, high]: [f32; 2], ground: f32| [low.min(ground), high.max(ground + 1.0)];
        let heights = grid.map(terrain::height).fold([f32::MAX, f32::MIN], extend);
        world.spawn((
            Transform::at(corner.x, 0.0, corner.y),
            GrassTile { corner, heights, tuft, splat },
            blades,
        ));
    }
    Ok(())
}

/// Four bent blades of three triangles each, 1 high.
fn tuft() -> Result<Mesh> {
    let vertices = (0..4).flat_map(|blade| {
        let (turn, length) = (Quat::from_rotation_y(1.7 * blade as f32), 1.0 - 0.13 * blade as f32);
        [(-1.0, 0.0), (1.0, 0.0), (-0.8, 0.55), (0.8, 0.55), (0.0, 1.0)].map(|(side, up): (f32, f32)| {
            let position = turn * Vec3::new(0.03 * side, up * length, 0.1 + 0.35 * up * up);
            let color = Vec3::new(0.03, 0.08, 0.01).lerp(Vec3::new(0.3, 0.42, 0.07), up).extend(1.0).into();
            Vertex {
                color,
                ..Vertex::new(position, turn * Vec3::new(0.0, -0.5 * up, 1.0).normalize(), Vec2::ZERO)
            }
        })
    });
    let indices = (0..4).flat_map(|blade| [0, 1, 2, 2, 1, 3, 2, 3, 4].map(|index| 5 * blade + index));
    Ok(Mesh::new(vertices.collect(), indices.collect())?)
}
