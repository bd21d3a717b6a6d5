//! The previous views and poses of each camera that has an id.

use specula_ecs::{CameraId, motion::CameraHistory};

/// A history that goes unused for more extractions than this is freed, as the frame graph frees its textures.
const MAX_IDLE_FRAMES: u32 = 16;

#[derive(Default)]
pub(crate) struct Histories(Vec<Entry>);

struct Entry {
    camera: CameraId,
    idle_frames: u32,
    history: CameraHistory,
}

impl Histories {
    pub fn begin_frame(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.idle_frames += 1);
        self.0.retain(|entry| entry.idle_frames <= MAX_IDLE_FRAMES);
    }

    /// Shots of one frame that share an id have a history each, in their order.
    pub fn of(&mut self, camera: CameraId) -> &mut CameraHistory {
        let unused = self.0.iter().position(|entry| entry.camera == camera && entry.idle_frames > 0);
        let index = unused.unwrap_or_else(|| {
            self.0.push(Entry { camera, idle_frames: 0, history: CameraHistory::default() });
            self.0.len() - 1
        });
        self.0[index].idle_frames = 0;
        &mut self.0[index].history
    }
}
