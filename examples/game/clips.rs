//! The figure's animation clips, sampled from curves. A real game would import them.

use std::{f32::consts::TAU, sync::Arc};

use specula::{
    ecs::{Channel, Clip, Interpolation, Property},
    prelude::*,
};

use crate::{
    Result,
    body::{JOINTS, joint},
};

const KEYS: u32 = 24;

/// Breathes, with the arms hanging.
pub fn idle() -> Result<Arc<Clip>> {
    let breath = |angle: f32| 0.03 * angle.sin();
    let mut channels = vec![pitch("spine", 3.0, breath)?];
    for forearm in ["left forearm", "right forearm"] {
        channels.push(pitch(forearm, 3.0, |angle| 0.3 + breath(angle))?);
    }
    Ok(Clip::new("idle", channels).into())
}

/// Two steps. An `effort` of 0 walks, and 1 runs.
pub fn gait(effort: f32) -> Result<Arc<Clip>> {
    let (swing, lean) = (0.45 + 0.4 * effort, -0.04 - 0.25 * effort);
    let bob = |angle: f32| Vec3::from(JOINTS[0].2) + Vec3::Y * 0.025 * ((2.0 * angle).cos() - 1.0 - effort);
    let mut channels = vec![
        channel("hips", Property::Translation, 1.0, |angle| bob(angle).to_array())?,
        pitch("spine", 1.0, |_| lean)?,
        pitch("head", 1.0, |_| -0.7 * lean)?,
    ];
    for (side, sign) in [("left", 1.0), ("right", -1.0)] {
        let limb = |name: &str| format!("{side} {name}");
        let knee = |angle: f32| -0.15 - 0.3 * effort - (0.8 + 0.7 * effort) * (sign * angle.cos()).max(0.0);
        channels.extend([
            pitch(&limb("thigh"), 1.0, |angle| 0.1 + 0.1 * effort + swing * sign * angle.sin())?,
            pitch(&limb("shin"), 1.0, knee)?,
            pitch(&limb("arm"), 1.0, |angle| -swing * sign * angle.sin())?,
            pitch(&limb("forearm"), 1.0, |_| 0.3 + 1.1 * effort)?,
        ]);
    }
    Ok(Clip::new("gait", channels).into())
}

/// Holds the right hand up.
pub fn carry() -> Result<Arc<Clip>> {
    let outward = Quat::from_rotation_y(-0.7) * Quat::from_rotation_x(0.9);
    let arm = channel("right arm", Property::Rotation, 1.0, |_| outward.to_array())?;
    Ok(Clip::new("carry", vec![arm, pitch("right forearm", 1.0, |_| 0.9)?]).into())
}

/// Turns a joint forward and back again, for an additive layer: a throw, or a flinch.
pub fn jolt(name: &str, amount: f32) -> Result<Arc<Clip>> {
    let curve = |angle: f32| amount * (0.5 * TAU * (angle / TAU).sqrt()).sin();
    Ok(Clip::new("jolt", vec![pitch(name, 0.45, curve)?]).into())
}

fn pitch(name: &str, seconds: f32, radians: impl Fn(f32) -> f32) -> Result<Channel> {
    channel(name, Property::Rotation, seconds, |angle| Quat::from_rotation_x(radians(angle)).to_array())
}

/// `value` takes the angle around the cycle.
fn channel<const N: usize>(
    name: &str,
    property: Property,
    seconds: f32,
    value: impl Fn(f32) -> [f32; N],
) -> Result<Channel> {
    let phases = (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let times: Vec<_> = phases.clone().map(|phase| phase * seconds).collect();
    let values: Vec<_> = phases.flat_map(|phase| value(TAU * phase)).collect();
    Ok(Channel::new(joint(name), property, Interpolation::Linear, times, values)?)
}
