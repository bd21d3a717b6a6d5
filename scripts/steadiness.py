#!/usr/bin/env python3
"""Measures flicker and error on a slow walk through a scene. It needs NumPy and Pillow.

    scripts/steadiness.py SCENE.toml WORK_DIR BASELINE CANDIDATE [--flags="--realtime --render-scale 0.67" ...]

The camera starts as the scene file's, which must give `position`, `look_at` and `fov`. It walks ahead and to the
right, and turns. Each program is judged against its own frames at four times the size with one sample at each
pixel's centre, which are averaged in linear light: 16 samples a pixel. So a change of shading is no error.

    error    the RMS difference from the reference, in levels of 8-bit sRGB
    flicker  the RMS change of that difference from one frame to the next

BASELINE draws with its defaults, and CANDIDATE once for each --flags, by default `--realtime`. References and the
baseline's frames are kept in WORK_DIR, and used again.
"""

import argparse
import base64
import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]

SUPERSAMPLING = 4
FPS = 60
# In metres a second along the camera's axes, and in radians a second.
VELOCITY = np.array([0.1, 0.0, -0.3])
TURN = 0.05
SECONDS = 4.0


def rotation(forward: Floats, yaw: float) -> list[float]:
    """The quaternion of an upright camera that looks along `forward`, turned by `yaw`."""
    half_yaw = (np.arctan2(-forward[0], -forward[2]) + yaw) / 2
    half_pitch = np.arcsin(forward[1]) / 2
    sy, cy, sp, cp = np.sin(half_yaw), np.cos(half_yaw), np.sin(half_pitch), np.cos(half_pitch)
    return [cy * sp, sy * cp, -sy * sp, cy * cp]


def walking_camera(eye: Floats, target: Floats, fov: float) -> str:
    """A glTF model that holds only an animated camera."""
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, [0, 1, 0])
    end = eye + SECONDS * (VELOCITY[0] * right / np.linalg.norm(right) - VELOCITY[2] * forward)
    floats = [0, SECONDS, *eye, *end, *rotation(forward, 0), *rotation(forward, TURN * SECONDS)]
    data = np.array(floats, "<f4").tobytes()
    keys = {"bufferView": 0, "componentType": 5126, "count": 2}
    paths = ["translation", "rotation"]
    return json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"camera": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": np.radians(fov), "znear": 0.05}}],
        "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {**keys, "type": "SCALAR", "min": [0], "max": [SECONDS]},
            {**keys, "type": "VEC3", "byteOffset": 8},
            {**keys, "type": "VEC4", "byteOffset": 32},
        ],
        "animations": [{
            "samplers": [{"input": 0, "output": 1 + index} for index in range(2)],
            "channels": [{"sampler": index, "target": {"node": 0, "path": path}} for index, path in enumerate(paths)],
        }],
    })


def write_scenes(source: Path, folder: Path, exposure: float) -> None:
    """Writes `walk.toml`, and `reference.toml`, which has no anti-aliasing."""
    text = source.read_text()
    camera = tomllib.loads(text)["camera"]
    eye, target = (np.array(camera[key], float) for key in ["position", "look_at"])
    (folder / "camera.gltf").write_text(walking_camera(eye, target, camera["fov"]))
    text = re.sub(r"(?ms)^\[(camera|post)\].*?(?=^\[|\Z)", "", text)
    text = re.sub(r'model = "(.*)"', lambda found: f'model = "{(source.parent / found[1]).resolve()}"', text)
    text += f'\n[[object]]\nmodel = "camera.gltf"\ncamera = 0\n[post]\ntonemap = "none"\nexposure = {exposure}\n'
    (folder / "walk.toml").write_text(text)
    (folder / "reference.toml").write_text(text + "antialias = false\n")


def render(program: Path, scene: Path, name: str, size: Floats, frames: range, flags: str = "") -> None:
    command = [program, "render", scene, "-o", scene.with_name(f"{name}.png"), "--size", f"{size[0]:.0f}x{size[1]:.0f}"]
    command += ["--frames", f"{frames.start}..{frames.stop}", "--fps", str(FPS), *shlex.split(flags)]
    subprocess.run([str(part) for part in command], check=True, stderr=subprocess.DEVNULL)


def load(folder: Path, name: str, frames: range, shrink: int = 1) -> Floats:
    """Frames in levels of sRGB, shrunk by a box filter in linear light."""
    srgb = np.array([Image.open(folder / f"{name}_{frame:04}.png") for frame in frames], float) / 255
    linear = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    count, height, width, _ = linear.shape
    linear = linear.reshape(count, height // shrink, shrink, width // shrink, shrink, 3).mean((2, 4))
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def figures(found: Floats, reference: Floats) -> Floats:
    """The flicker and the error."""
    difference = found - reference
    return np.sqrt([np.mean(np.diff(difference, axis=0) ** 2), np.mean(difference**2)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ["scene", "work_dir", "baseline", "candidate"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--flags", action="append")
    parser.add_argument("--size", default="320x180")
    parser.add_argument("--exposure", type=float, default=1.0)
    parser.add_argument("--warm-up", type=int, default=20, help="frames of history before the first that counts")
    parser.add_argument("--frames", type=int, default=4)
    options = parser.parse_args()
    folder, size = options.work_dir, np.array(options.size.split("x"), float)
    frames = range(options.warm_up, options.warm_up + options.frames)
    folder.mkdir(parents=True, exist_ok=True)
    write_scenes(options.scene, folder, options.exposure)

    def kept(program: Path, scene: str, name: str, scale: int) -> Floats:
        if not (folder / f"{name}_{frames[-1]:04}.png").exists():
            render(program, folder / scene, name, scale * size, frames)
        return load(folder, name, frames, scale)

    baseline_reference = kept(options.baseline, "reference.toml", "baseline_reference", SUPERSAMPLING)
    baseline = figures(kept(options.baseline, "walk.toml", "baseline", 1), baseline_reference)
    reference = kept(options.candidate, "reference.toml", "reference", SUPERSAMPLING)
    print(f"baseline: flicker {baseline[0]:.2f}, error {baseline[1]:.2f}")
    for index, flags in enumerate(options.flags or ["--realtime"]):
        drawn = range(frames.stop) if "--realtime" in flags else frames
        render(options.candidate, folder / "walk.toml", f"candidate_{index}", size, drawn, flags)
        found = figures(load(folder, f"candidate_{index}", frames), reference)
        ratios = found / baseline
        print(f"{flags}: flicker {found[0]:.2f} ({ratios[0]:.2f} of that), error {found[1]:.2f} ({ratios[1]:.2f})")


if __name__ == "__main__":
    main()
