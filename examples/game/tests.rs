//! Plays the demo, and checks the world and the pictures.

use specula::{ecs::View, glam::UVec2, image::RgbaImage, prelude::*};

use crate::{
    demo::{MOMENTS, STEP, controls},
    game::{Controls, Game},
    streaming::Tower,
};

const SIZE: UVec2 = UVec2::new(320, 180);

struct Session {
    game: Game,
    target: Offscreen,
}

impl Session {
    fn new() -> Self {
        let (device, queue) = specula::DeviceProfile::WebGpu.open_headless().unwrap();
        let mut game = Game::new(&device, &queue).unwrap();
        game.renderer.settings.shadow_texels = 1024;
        Self { game, target: Offscreen::new(&device, &queue, SIZE.x, SIZE.y).unwrap() }
    }

    fn play(&mut self, steps: std::ops::Range<u32>) {
        steps.for_each(|step| self.game.step(&controls(step), STEP).unwrap());
    }

    fn draw(&mut self) -> RgbaImage {
        let report = self.game.draw(&Controls::default(), self.target.texture()).unwrap();
        let is_clean =
            report.problems.is_empty() && report.shader_errors.is_empty() && report.unused_passes.is_empty();
        assert!(is_clean && report.denied_shadows.is_empty(), "{report:?}");
        assert!(report.view_reports.iter().any(|view| view.name == "mirror_1"));
        self.target.read().unwrap()
    }

    fn color_at(&self, picture: &RgbaImage, point: Vec3) -> Vec3 {
        let ndc =
            View::of_camera(&self.game.camera(), SIZE, Vec3::ZERO).clip_from_world().project_point3(point);
        let pixel = ((ndc.truncate() * Vec2::new(0.5, -0.5) + 0.5) * SIZE.as_vec2()).as_uvec2();
        Vec3::from_slice(&picture[(pixel.x, pixel.y)].0.map(f32::from))
    }

    fn gait_weights(&self) -> [f32; 3] {
        let mixer = self.game.world.get::<&Mixer>(self.game.player.entity).unwrap();
        [0, 1, 2].map(|track| mixer.layers[0].tracks[track].weight.to)
    }

    /// Steps until the tower's thread has finished and `done` holds.
    fn wait_for(&mut self, done: fn(&Tower) -> bool) {
        while !done(&self.game.tower) {
            self.game.step(&Controls::default(), STEP).unwrap();
            if matches!(self.game.tower, Tower::Uploading(_)) {
                self.draw();
            }
        }
    }
}

#[test]
fn the_demo_walks_runs_wounds_the_ogre_and_streams_the_tower() {
    let mut session = Session::new();
    session.play(0..MOMENTS[0]);
    assert!(session.gait_weights()[1] > 0.99);
    let (picture, feet) = (session.draw(), session.game.player.position);
    let [tunic, grass] = [Vec3::new(0.0, 0.9, 0.2), Vec3::new(4.0, 0.2, -2.0)]
        .map(|offset| session.color_at(&picture, feet + offset));
    assert!(tunic.x > 1.5 * tunic.y && grass.y > 1.2 * grass.z, "{tunic}, {grass}");

    session.play(MOMENTS[0]..142);
    assert!(session.gait_weights()[1..].iter().all(|&weight| weight > 0.3));
    session.play(142..MOMENTS[1]);
    assert!(session.gait_weights()[2] > 0.99);

    let chest =
        session.game.world.get::<&Transform>(session.game.combat.ogre).unwrap().position + Vec3::Y * 1.5;
    let [flashing, wounded] = [2, 3].map(|moment| {
        session.play(MOMENTS[moment - 1]..MOMENTS[moment]);
        let picture = session.draw();
        session.color_at(&picture, chest)
    });
    assert!(flashing.element_sum() > wounded.element_sum() + 100.0, "{flashing}, {wounded}");
    assert!(session.game.world.query::<&Sticky>().iter().count() >= 3);

    session.wait_for(|tower| matches!(tower, Tower::Present(..)));
    let Tower::Present(mesh, entity) = session.game.tower else { unreachable!() };
    session.game.player.position = Vec3::new(0.0, 0.0, 30.0);
    session.wait_for(|tower| matches!(tower, Tower::Absent));
    assert!(session.game.assets.get(mesh).is_none() && !session.game.world.contains(entity));
}
