//! Fits all shadow maps into the equal layers of one texture: a layer for each cascade, and pages of the atlas.

use glam::UVec2;

use super::{
    optics::crop,
    view::{View, ViewKind},
};
use crate::geometry::Rect;

/// The atlas is cut into at most this many tiles along a side, which bounds the number of its pages.
const MAX_TILES: u32 = 4;

/// Grows the cascades to one size, and moves the maps of punctual lights to pages of that size, which it returns.
pub(crate) fn share_layers(views: &mut [View]) -> Option<UVec2> {
    let maps = || {
        views.iter().filter_map(|view| match view.kind {
            ViewKind::PunctualShadow(link) => Some((link.corner, view.size)),
            _ => None,
        })
    };
    let atlas = maps().map(|(corner, size)| (corner + size).map(u32::next_power_of_two)).reduce(UVec2::max);
    let cascades = views.iter().filter(|view| matches!(view.kind, ViewKind::Cascade(_)));
    let Some(cascade) = cascades.map(|view| view.size).reduce(UVec2::max) else { return atlas };

    // The maps are powers of two along a Morton curve, so none crosses the edge of a tile.
    let tile = maps().map(|(_, size)| size.x).fold(atlas.map_or(1, |atlas| atlas.x / MAX_TILES), u32::max);
    let size = cascade.max(UVec2::splat(tile));
    let (grid, mut tiles, mut last_tile) = (size / tile, 0, None);
    for view in views {
        match &mut view.kind {
            ViewKind::Cascade(_) if view.size != size => {
                view.lens = crop(view.lens, view.size, Rect { min: UVec2::ZERO, size });
                view.size = size;
            }
            ViewKind::PunctualShadow(link) => {
                tiles += u32::from(last_tile.replace(link.corner / tile) != Some(link.corner / tile));
                let (column, row) = ((tiles - 1) % grid.x, (tiles - 1) / grid.x);
                link.corner = link.corner % tile + UVec2::new(column, row % grid.y) * tile;
                link.page = row / grid.y;
            }
            _ => {}
        }
    }
    Some(size)
}
