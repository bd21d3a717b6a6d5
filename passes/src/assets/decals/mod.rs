//! The images of visible decals, in one atlas of colours and one of normal maps.

mod atlas;
mod mips;

use specula_ecs::{Assets, ColorSpace, Decal, Frame, Paint, records::ImageSlot};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Texture};

use self::atlas::{AtlasSnapshot, ImageAtlas};
use super::upload_queue::UploadQueue;

/// A cache of the images of visible decals.
pub(super) struct DecalCache {
    colors: ImageAtlas,
    normals: ImageAtlas,
}

impl DecalCache {
    pub(super) fn new(queue: &UploadQueue) -> Self {
        let atlas = |space| ImageAtlas::new(queue, space);
        Self { colors: atlas(ColorSpace::Srgb), normals: atlas(ColorSpace::Linear) }
    }

    /// Caches the decal images that these frames show, in atlases of at most `side` texels.
    pub fn sync(&mut self, frames: &[Frame], assets: &Assets, side: u32) -> DecalImages {
        let views = || frames.iter().flat_map(|frame| (0..frame.views.len()).map(move |view| (frame, view)));
        let multiplied = views().flat_map(|(frame, view)| frame.visible::<Decal>().batches(view));
        let deferred = || views().flat_map(|(frame, view)| frame.visible::<Paint>().batches(view));
        let colors = multiplied.map(|batch| batch.key).chain(deferred().map(|batch| batch.key.image));
        self.colors.sync(colors.filter_map(ImageSlot::get), assets, side);
        self.normals.sync(deferred().filter_map(|batch| batch.key.normal_image.get()), assets, side);
        DecalImages { colors: self.colors.snapshot(), normals: self.normals.snapshot() }
    }
}

/// The atlases as one frame uses them.
#[derive(Clone, Default)]
pub(crate) struct DecalImages {
    colors: Option<AtlasSnapshot>,
    normals: Option<AtlasSnapshot>,
}

impl DecalImages {
    /// The longest side that the images were shrunk to, if they did not all fit.
    pub fn limit(&self) -> Option<u32> {
        self.colors.iter().chain(&self.normals).filter_map(|atlas| atlas.limit).min()
    }

    /// The atlases, for a view whose decals have any `colors` or `normals`.
    pub(crate) fn bind<'f>(&'f self, graph: &mut Graph<'f>, colors: bool, normals: bool) -> DecalAtlases {
        DecalAtlases {
            colors: self.colors.as_ref().filter(|_| colors).map(|atlas| atlas.import(graph, "decal_colors")),
            normals: self
                .normals
                .as_ref()
                .filter(|_| normals)
                .map(|atlas| atlas.import(graph, "decal_normals")),
        }
    }
}

/// The bindings of `specula::decal`: each atlas, and the images' rectangles in it.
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
