//! The images that visible decals show, in one atlas of colours and one of normals.

mod atlas;
mod mips;

use specula_ecs::{Assets, ColorSpace, Decal, Frame, ImageSlot, Paint};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Texture};

use self::atlas::ImageAtlas;

/// A cache that follows what frames see.
pub struct DecalImages {
    colors: ImageAtlas,
    normals: ImageAtlas,
}

impl DecalImages {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let atlas = |space| ImageAtlas::new(device, queue, space);
        Self { colors: atlas(ColorSpace::Srgb), normals: atlas(ColorSpace::Linear) }
    }

    /// Takes in the images that these frames show, within atlases of at most `side` texels.
    pub fn follow(&mut self, frames: &[Frame], assets: &Assets, side: u32) {
        let views = || frames.iter().flat_map(|frame| (0..frame.views.len()).map(move |view| (frame, view)));
        let decals = views().flat_map(|(frame, view)| frame.sweep::<Decal>().batches(view));
        let paints = || views().flat_map(|(frame, view)| frame.sweep::<Paint>().batches(view));
        let colors = decals.map(|batch| batch.key).chain(paints().map(|batch| batch.key.image));
        self.colors.follow(colors.filter_map(ImageSlot::get), assets, side);
        self.normals.follow(paints().filter_map(|batch| batch.key.normal_image.get()), assets, side);
    }

    /// The longest side that the images were shrunk to, if they did not all fit.
    pub fn limit(&self) -> Option<u32> {
        self.colors.limit().into_iter().chain(self.normals.limit()).min()
    }

    /// The atlases, for a view whose decals have any `colors` or `normals`.
    pub(crate) fn bind<'f>(&'f self, graph: &mut Graph<'f>, colors: bool, normals: bool) -> DecalAtlases {
        DecalAtlases {
            colors: colors.then(|| self.colors.import(graph, "decal_colors")).flatten(),
            normals: normals.then(|| self.normals.import(graph, "decal_normals")).flatten(),
        }
    }
}

/// What `specula::decal` reads: each atlas, and where the images are in it.
pub(crate) struct DecalAtlases {
    colors: Option<(Texture, Buffer)>,
    normals: Option<(Texture, Buffer)>,
}

impl Bindings for DecalAtlases {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        let ((colors, color_places), (normals, normal_places)) = (self.colors.unzip(), self.normals.unzip());
        offers.read("decal_colors", colors).read("decal_color_places", color_places);
        offers.read("decal_normals", normals).read("decal_normal_places", normal_places);
        offers.constant("DECAL_COLORS", colors.is_some()).constant("DECAL_NORMALS", normals.is_some());
    }
}
