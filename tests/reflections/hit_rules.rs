//! The rules of SSR's Hi-Z trace, on synthetic depth images: one rule a test.
//!
//! The camera looks along -Z, and each column of pixels has one depth. With parallel rays a pixel is
//! 10 cm wide, so the default ray sinks by 10 cm a column, from a depth of 5 m in column 10.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use specula::{bytemuck, framegraph::Shader, glam::Vec4, import::Scene, passes::shader, prelude::*};

use crate::support::{self, GPU};

/// Odd, so that the Hi-Z mips have columns left over.
const SIDE: usize = 75;

static DRAW: LazyLock<Shader> = LazyLock::new(|| shader("depths", include_str!("hit_rules.wgsl")).unwrap());
static CAST: LazyLock<Shader> = LazyLock::new(|| {
    let source = "
        import specula::ssr::trace;
        import specula::view::{view, view_position};
        struct Cast { direction: vec3f, column: f32, depth: f32, reach: f32, thickness: f32, steps: f32 }
        var<uniform> ray: Cast;
        var<storage, read_write> answer: vec4f;
        @compute @workgroup_size(1) fn main() {
            let start = view_position(vec2f(ray.column + 0.5, view.size.y / 2), ray.depth);
            let hit = trace(start, normalize(ray.direction), ray.reach, ray.thickness, u32(ray.steps));
            answer = vec4f(f32(hit.pixel.x), hit.confidence, hit.distance, 0);
        }";
    shader("cast", source).unwrap()
});

/// A flat strip: the columns that it covers, its depth and its normal. Later cards hide earlier ones.
type Card = (Range<usize>, f32, Vec3);

fn wall(depth: f32) -> Card {
    card(0..SIDE, depth)
}

fn card(columns: Range<usize>, depth: f32) -> Card {
    (columns, depth, Vec3::Z)
}

#[derive(Clone, Copy)]
struct Ray {
    direction: Vec3,
    column: f32,
    depth: f32,
    reach: f32,
    thickness: f32,
    steps: f32,
    projection: Projection,
}

const RAY: Ray = Ray {
    direction: Vec3::new(1.0, 0.0, -1.0),
    column: 10.0,
    depth: 5.0,
    reach: 20.0,
    thickness: 0.25,
    steps: 24.0,
    projection: Projection::Orthographic { height: 7.5 },
};

#[derive(Debug, PartialEq)]
struct Hit {
    column: usize,
    confidence: f32,
    distance: f32,
}

impl Ray {
    fn cast(self, cards: &[Card]) -> Option<Hit> {
        static RENDERER: LazyLock<Mutex<Renderer>> =
            LazyLock::new(|| support::renderer(&Scene::default()).into());
        let mut columns = vec![Vec4::ZERO; SIDE];
        cards.iter().for_each(|(range, depth, normal)| columns[range.clone()].fill(normal.extend(*depth)));
        let ray = [
            self.direction.extend(self.column),
            Vec4::new(self.depth, self.reach, self.thickness, self.steps),
        ];
        let readback = Arc::new(OnceLock::new());
        let slot = readback.clone();

        let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
        renderer.recipe.replace(Step::Opaque, move |graph, view| {
            let columns = graph.upload("columns", columns.clone());
            let pass = graph.raster("depths", &DRAW).read("columns", columns).with(view);
            view.attach_surfaces(pass).fullscreen();
        });
        renderer.recipe.replace(Step::SsrTrace, move |graph, view| {
            let mut result = graph.buffer("answer", 16);
            graph
                .compute("cast", &CAST)
                .uniform("ray", &ray)
                .with(view)
                .write("answer", &mut result)
                .dispatch([1; 3]);
            slot.get_or_init(|| graph.read_back(result));
        });
        let mut scene = Scene::default();
        scene.camera = Camera { projection: self.projection, far: 100.0, ..scene.camera };
        // A view has a Hi-Z pyramid only if something in it uses SSR.
        scene.world.spawn((Transform::at(0.0, 0.0, -5.0), Reflective::default()));
        support::draw_with(&mut renderer, &scene, [SIDE as u32; 2]);

        let bytes = readback.get().unwrap().wait(&GPU.0).unwrap();
        let [column, confidence, distance, _]: [f32; 4] = bytemuck::pod_read_unaligned(bytes);
        (confidence > 0.0).then_some(Hit { column: column as usize, confidence, distance })
    }

    fn column(self, cards: &[Card]) -> Option<usize> {
        self.cast(cards).map(|hit| hit.column)
    }

    fn confidence(self, cards: &[Card]) -> f32 {
        self.cast(cards).map_or(0.0, |hit| hit.confidence)
    }
}

#[test]
fn a_hit_is_where_the_ray_crosses_the_depth() {
    for column in 12..70 {
        let depth_gain = 0.1 * (column - 10) as f32;
        let hit = RAY.cast(&[wall(5.0 + depth_gain)]).unwrap();
        assert_eq!(hit.column, column);
        assert!((hit.distance - depth_gain * 2f32.sqrt()).abs() < 0.1, "{hit:?}");
    }
}

#[test]
fn a_near_hit_in_mid_frame_is_at_full_strength() {
    assert_eq!(RAY.confidence(&[wall(7.0)]), 1.0);
}

#[test]
fn the_very_next_pixel_can_be_hit() {
    assert_eq!(RAY.column(&[card(11..SIDE, 5.1)]), Some(11));
}

#[test]
fn a_crossing_is_a_hit_within_the_thickness() {
    // The ray comes to these cards 15 and 35 cm behind them.
    assert_eq!(RAY.column(&[card(32..SIDE, 7.0)]), Some(32));
    assert_eq!(RAY.column(&[card(34..SIDE, 7.0)]), None);
    assert_eq!(Ray { thickness: 0.4, ..RAY }.column(&[card(34..SIDE, 7.0)]), Some(34));
}

#[test]
fn a_ray_goes_on_behind_thin_objects() {
    assert_eq!(RAY.column(&[wall(7.0), card(14..16, 2.0), card(20..29, 5.5)]), Some(30));
}

#[test]
fn a_thin_object_is_no_deeper_than_it_is_wide() {
    // The ray comes to these cards 15 cm behind them.
    assert_eq!(RAY.column(&[card(32..33, 7.0)]), None);
    assert_eq!(RAY.column(&[card(32..35, 7.0)]), Some(32));
}

#[test]
fn a_hit_behind_a_near_object_takes_the_nearer_side_of_it() {
    // The ray meets the wall in column 30.
    assert_eq!(RAY.column(&[wall(7.0), card(27..45, 2.0)]), Some(26));
    assert_eq!(RAY.column(&[wall(7.0), card(16..36, 2.0)]), Some(36));
}

#[test]
fn a_surface_on_one_side_of_a_near_object_goes_on_behind_half_of_it() {
    let (left, right) = (card(0..30, 7.0), card(30..SIDE, 7.0));
    assert_eq!(RAY.column(&[left.clone(), card(25..45, 2.0)]), Some(24));
    assert_eq!(RAY.column(&[left, card(15..35, 2.0)]), None);
    assert_eq!(RAY.column(&[right.clone(), card(15..35, 2.0)]), Some(35));
    assert_eq!(RAY.column(&[right, card(25..45, 2.0)]), None);
}

#[test]
fn a_ray_finds_a_card_one_pixel_wide() {
    // The last column is in the remainder of an odd-sized mip.
    for column in [17, 32, 47, 70] {
        assert_eq!(RAY.column(&[card(column..column + 1, 4.0 + 0.1 * column as f32)]), Some(column));
    }
}

#[test]
fn a_ray_never_hits_its_own_surface() {
    let slope =
        (0..SIDE).map(|column| (column..column + 1, 4.0 + 0.1 * column as f32, Vec3::new(1.0, 0.0, 1.0)));
    let skimming = Ray { direction: Vec3::new(1.0, 0.0, -0.95), ..RAY };
    assert_eq!(skimming.cast(&slope.collect::<Vec<_>>()), None);
}

#[test]
fn a_ray_passes_over_sky() {
    assert_eq!(RAY.cast(&[]), None);
    assert_eq!(RAY.column(&[card(0..12, 9.0), card(49..52, 9.0)]), Some(50));
}

#[test]
fn a_ray_ends_off_screen() {
    // The ray would meet the wall in column 80.
    assert_eq!(RAY.cast(&[wall(12.0)]), None);
}

#[test]
fn a_ray_ends_before_it_is_behind_the_eye() {
    // The ray leaves to the left. Its far end, if that were projected, would lie to the right.
    let projection = Projection::Perspective { fov: 90f32.to_radians() };
    let ray = Ray { direction: Vec3::new(-0.8, 0.0, 0.6), column: 43.0, depth: 3.0, projection, ..RAY };
    assert_eq!(ray.column(&[(0..23, 2.0, Vec3::X)]), Some(22));
    assert_eq!(Ray { thickness: 50.0, ..ray }.cast(&[(45..SIDE, 1.0, Vec3::X)]), None);
}

#[test]
fn a_hit_fades_within_a_tenth_of_the_frames_edge() {
    let [inside, halfway, edge] =
        [67.0, 71.25, 74.0].map(|column| RAY.confidence(&[wall(4.0 + 0.1 * column)]));
    assert!(inside == 1.0 && (halfway - 0.5).abs() < 0.1 && edge < 0.06, "{inside}, {halfway}, {edge}");
}

#[test]
fn a_hit_fades_as_the_ray_turns_toward_the_eye() {
    let [across, slanting, back] = [0.4f32, 0.725, 0.96].map(|cosine| {
        let direction = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
        Ray { direction, ..RAY }.confidence(&[(0..SIDE, 3.5, Vec3::NEG_X)])
    });
    assert!(across == 1.0 && (slanting - 0.5).abs() < 0.05 && back == 0.0, "{across}, {slanting}, {back}");
}

#[test]
fn a_hit_fades_toward_the_end_of_the_reach() {
    // The wall is 2.8 m along the ray.
    let [near, late, past] = [3.8, 3.2, 2.7].map(|reach| Ray { reach, ..RAY }.confidence(&[wall(7.0)]));
    assert!(near == 1.0 && (late - 0.5).abs() < 0.1 && past == 0.0, "{near}, {late}, {past}");
}

#[test]
fn open_space_takes_few_steps_and_clutter_takes_more() {
    let few_steps = Ray { steps: 3.0, ..RAY };
    assert_eq!(few_steps.column(&[wall(10.0)]), Some(60));
    let fence: Vec<_> =
        [wall(10.0)].into_iter().chain((6..29).map(|bar| card(2 * bar..2 * bar + 1, 2.0))).collect();
    assert_eq!((few_steps.column(&fence), RAY.column(&fence)), (None, Some(60)));
}
