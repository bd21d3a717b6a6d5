"""Writes ring.gltf and tiles.png, from which the compressed files beside them are made."""

import base64, json, struct
from math import cos, sin, tau

from PIL import Image

AROUND, ACROSS = 8, 5
data, views, accessors = bytearray(), [], []


def accessor(code, rows, **more):
    width, packed = len(rows[0]), b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
    views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
    data.extend(packed + bytes(-len(packed) % 4))
    accessors.append({
        "bufferView": len(views) - 1, "count": len(rows), "componentType": {"B": 5121, "H": 5123, "f": 5126}[code],
        "type": {1: "SCALAR", 3: "VEC3", 2: "VEC2", 4: "VEC4", 16: "MAT4"}[width], **more,
    })
    return len(accessors) - 1


def bounded(rows):
    rows = [struct.unpack(f"{len(row)}f", struct.pack(f"{len(row)}f", *row)) for row in rows]
    return accessor("f", rows, min=list(map(min, zip(*rows))), max=list(map(max, zip(*rows))))


uvs = [(i / AROUND, j / ACROSS) for i in range(AROUND + 1) for j in range(ACROSS + 1)]
normals = [(cos(tau * u) * cos(tau * v), sin(tau * u) * cos(tau * v), sin(tau * v)) for u, v in uvs]
positions = [(cos(tau * u) + 0.4 * x, sin(tau * u) + 0.4 * y, 0.4 * z) for (u, _), (x, y, z) in zip(uvs, normals)]
corners = [i * (ACROSS + 1) + j for i in range(AROUND) for j in range(ACROSS)]
primitive = {
    "attributes": {
        "POSITION": bounded(positions),
        "NORMAL": accessor("f", normals),
        "TEXCOORD_0": accessor("f", uvs),
        "COLOR_0": accessor("B", [(255, int(255 * u), int(255 * v), 255) for u, v in uvs], normalized=True),
        "JOINTS_0": accessor("B", [(0, 1, 0, 0)] * len(uvs)),
        "WEIGHTS_0": accessor("f", [(0.5 - y / 4, 0.5 + y / 4, 0, 0) for _, y, _ in positions]),
    },
    "targets": [{"POSITION": bounded([(0, 0, x * x / 2) for x, _, _ in positions])}],
    "indices": accessor("H", [(c + step,) for c in corners for step in (0, ACROSS + 1, 1, 1, ACROSS + 1, ACROSS + 2)]),
    "material": 0,
}
binds = accessor("f", [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1) for y in (0, -1)])
times = bounded([(0,), (1,)])
outputs = [accessor("f", [(0, 0, 0, 1), (0, 0.6, 0, 0.8)]), accessor("f", [(0,), (1,)])]
json.dump({
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0, 1, 0]}],
    "skins": [{"joints": [1, 2], "inverseBindMatrices": binds}],
    "meshes": [{"primitives": [primitive]}],
    "animations": [{
        "samplers": [{"input": times, "output": output} for output in outputs],
        "channels": [
            {"sampler": 0, "target": {"node": 2, "path": "rotation"}},
            {"sampler": 1, "target": {"node": 0, "path": "weights"}},
        ],
    }],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}],
    "images": [{"uri": "tiles.png"}],
    "accessors": accessors,
    "bufferViews": views,
    "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
}, open("ring.gltf", "w"), separators=(",", ":"))

tiles = Image.new("RGBA", (16, 8))
for place, color in enumerate([(220, 40, 40, 255), (40, 200, 60, 255), (30, 60, 220, 128), (240, 220, 90, 255)]):
    tiles.paste(color, (place % 2 * 8, place // 2 * 4, place % 2 * 8 + 8, place // 2 * 4 + 4))
tiles.save("tiles.png")
tiles.save("tiles.webp", lossless=True)
tiles.save("tiles-lossy.webp", quality=100)
