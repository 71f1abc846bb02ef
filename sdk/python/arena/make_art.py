"""Writes the arena's room and its three sounds into `art/`. A real game gets these from its artists."""

import base64
import json
import math
import random
import struct
import wave
from collections.abc import Callable, Iterator
from pathlib import Path

ART = Path(__file__).parent / "art"
SAMPLE_RATE = 16_000
WALL_METRES = 0.05
GLTF_FLOAT = 5126

Point = tuple[float, float, float]

# Two opposite corners of the floor and of each wall. The near wall is low, so that a camera can look over it.
BOXES: list[tuple[Point, Point]] = [
    ((-9, -WALL_METRES, -6), (9, 0.01, 6)),
    ((-9, 0, -6 - WALL_METRES), (9, 3.5, -6)),
    ((-9, 0, 6), (9, 0.8, 6 + WALL_METRES)),
    ((-9 - WALL_METRES, 0, -6), (-9, 3.5, 6)),
    ((9, 0, -6), (9 + WALL_METRES, 3.5, 6)),
]


def corners_of(box: tuple[Point, Point]) -> Iterator[list[float]]:
    """Gives the corners of a box's twelve triangles, which run anticlockwise as seen from outside."""
    for axis in range(3):
        for side in (0, 1):
            face = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            for across, up in face if side else reversed(face):
                ends = {axis: side, (axis + 1) % 3: across, (axis + 2) % 3: up}
                yield [box[ends[each]][each] for each in range(3)]


def write_room() -> None:
    corners = [corner for box in BOXES for corner in corners_of(box)]
    data = b"".join(struct.pack("<3f", *corner) for corner in corners)
    positions = {
        "bufferView": 0,
        "componentType": GLTF_FLOAT,
        "type": "VEC3",
        "count": len(corners),
        "min": [min(axis) for axis in zip(*corners, strict=True)],
        "max": [max(axis) for axis in zip(*corners, strict=True)],
    }
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    room = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.48, 0.45, 1], "metallicFactor": 0}}],
        "accessors": [positions],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    (ART / "room.gltf").write_text(json.dumps(room) + "\n")


def write_sound(name: str, seconds: float, level_at: Callable[[float], float]) -> None:
    """Writes a sound that dies away. `level_at` takes a time, and gives a level from -1 to 1."""
    times = [number / SAMPLE_RATE for number in range(int(seconds * SAMPLE_RATE))]
    samples = [round(20_000 * level_at(time) * (1 - time / seconds) ** 3) for time in times]
    with wave.open(str(ART / name), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(SAMPLE_RATE)
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))


noise = random.Random(1)
write_room()
write_sound("shot.wav", 0.2, lambda time: math.sin(math.tau * time * (1400 - 2800 * time)))
write_sound("hiss.wav", 0.8, lambda _: noise.uniform(-0.5, 0.5))
write_sound("boom.wav", 1.0, lambda time: 0.7 * math.sin(math.tau * 55 * time) + noise.uniform(-0.3, 0.3))
