//! The viewer's controls for the animation clips and the cameras of a scene's models.

use egui::{CollapsingHeader, ComboBox, Ui};
use specula::{
    import::{Instance, Scene},
    prelude::*,
};

use crate::warnings::name_of;

/// Returns the camera that the user chose, if any.
pub fn controls(ui: &mut Ui, Scene { world, models, viewpoint, .. }: &mut Scene) -> Option<Entity> {
    let mut chosen = None;
    for model in models.iter().filter(|model| !model.clips().is_empty() || !model.cameras.is_empty()) {
        let name = name_of(world, model.root);
        CollapsingHeader::new(name).id_salt(model.root).default_open(true).show(ui, |ui| {
            clip(ui, model, world);
            for &camera in &model.cameras {
                let label = format!("look through {}", name_of(world, camera));
                if ui.selectable_label(*viewpoint == Some(camera), label).clicked() {
                    chosen = Some(camera);
                }
            }
        });
    }
    chosen
}

fn clip(ui: &mut Ui, model: &Instance, world: &mut World) {
    let (clips, playing) = (model.clips(), model.playing(world));
    if clips.is_empty() {
        return;
    }
    let label = |choice: Option<usize>| {
        choice.map_or("at rest".into(), |clip| format!("{clip}: {}", clips[clip].name()))
    };
    let mut chosen = playing;
    ComboBox::from_label("clip").selected_text(label(playing)).show_ui(ui, |ui| {
        for choice in (0..clips.len()).map(Some).chain([None]) {
            ui.selectable_value(&mut chosen, choice, label(choice));
        }
    });
    if chosen != playing {
        model.play(world, chosen);
    }
}
