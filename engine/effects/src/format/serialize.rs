//! Serialises the format in its shortest spelling: no key that is at its default, and a bare number where one will do.
//!
//! A table whose keys all have defaults is listed here, and is compared with its own `Default`, so that each default is
//! stated once. Enums, and tables with a required key, derive `Serialize` where they are defined. The types of `values`
//! each implement it by hand.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::*;

/// The key of a field in a file: its name, unless another is given.
macro_rules! key {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident, $key:literal) => {
        $key
    };
}

/// Implements `Serialize` for each table, leaving out the keys that are at their defaults.
///
/// The fields are matched exhaustively, so a key that is added to a table and not to its list does not compile.
macro_rules! serialize_without_defaults {
    ($($table:ident $(<$scalar:ident>)? { $($field:ident $(as $key:literal)?),* })*) => {$(
        impl$(<$scalar: Scalar>)? Serialize for $table$(<$scalar>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let Self { $($field),* } = self;
                let defaults = Self::default();
                let mut table = serializer.serialize_map(None)?;
                $(if *$field != defaults.$field {
                    table.serialize_entry(key!($field $(, $key)?), $field)?;
                })*
                table.end()
            }
        }
    )*};
}

serialize_without_defaults! {
    Animation {
        position, velocity, travel, orbit, rotation, turn, scale, size, color, fade_in, fade_out, window, cells,
        aligned, linger, inherit, ends_with_parent, ends_with_children, fields
    }
    Travel { speed, heading, turns }
    Orbit { radius, angle }
    Window { x, y, width, height }
    CellRun { start, seconds, after }
    Inheritance { position, rotation, scale, color, between_ticks }
    Falloff { distance, radius, angle }
    Ring { segments, outer, outer_height, inner, inner_height, middle, start, end, fades }
    Terms<T> {
        start, times, speed, speed_times, acceleration, end, change, middle, slopes, ease, curve, over, before, after,
        group, driven
    }
    Axes<T> { x, y, z }
    Tint { rgb, red, green, blue, alpha, hsv }
    ClosedForm { kind as "type", a, b, c, offset, life_spread, scale, opacity }
    Scaled { vector, scale }
    Offset { axis, length }
    Ramp { start, end, spread }
    Decal { name, kind as "type", position, radius, aspect, angle, upright, life, draw }
    Light {
        name, emitter, position, life, color, color_parameter, range, strength, dimmer, share, takes_color
    }
    Text {
        name, string, font, fallback_fonts, size, weight, outline, outline_color, align, position, velocity, gravity,
        life, draw
    }
    Footprints { size, stride, spread, life, draw }
    Foam { wake_texture, draw }
    Draw {
        texture, mesh, mesh_rate, grid, blend, fog, unlit, order, depth_test, depth_write, sort_bias, soft, distortion,
        distort_in_order, material, head, tail,
        size, aspect, scale_size, color, color_parameter, alpha, flipbook, by_speed, twinkle, thin, repeat, corners,
        ring, strip, strip_pieces, strip_tiled, shades, scale, rotation, flip, tint, frames
    }
    Frames { cell, after, random_row }
    Material {
        sampler, scroll, warp, blend_cells, layer, ramp, emissive, rim, dissolve, depth_offset, textures, data, nodes,
        color, keep, offset, glows
    }
    Sampler { filter, wrap, mipmaps }
    MaterialTexture { file, sampler }
    Warp { texture, tiles, scroll, shuffle, strength }
    Layer { texture, tiles, scroll, shuffle, blend }
    Rim { power, color, emissive, alpha }
    Dissolve { texture, tiles, scroll, shuffle, amount, softness, edge_color, edge_width, edge_emissive }
    Twinkle { speed, size, show_fraction }
    Emitter {
        name, number, position, copies, rotation, space, vanish_on_stop, emit, shape, shape_transform, birth, motion,
        closed_form, animate, draw, children as "child"
    }
    Emit {
        rate, burst, bursts, per_metre, interval, spacing, steps, initial, enabled, delay, prewarm, duration, total,
        max_live, when
    }
    Burst { time, count, cycles, interval, period, chance, over, jitter }
    Sweep { mode, speed, step }
    Ball { radius, thickness, crowded, half, arc, sweep }
    Cylinder { radius, thickness, height, taper, arc, sweep }
    Funnel { radius, thickness, angle, length, stray, arc, sweep }
    Torus { radius, tube, thickness, arc, sweep }
    Shell { size, thickness, edges }
    ShapeTransform { position, rotation, scale, jitter }
    Aim { towards, spread, axis, relative }
    Gradient { at, color, alpha, other_color, other_alpha }
    Birth {
        life, shared_life, mid_tick, speed, speed_variation, velocity, pivot, aim, randomize, spherize, inherit_velocity,
        inherit_movement, ground_snap, size, angle, spin, tumble, shade, alpha, tints, gradient, inherit_tint, inherit_look, cell
    }
    InheritLook { size, angle, color }
    Inherit { scale, variation }
    Model { file, scale, clip, frame_rate, hooks }
    Animate { clip, speed, once, from, fade }
    Scroll { part, u, v }
    Motion {
        gravity, acceleration, drag, wind, attraction, spring, turbulence, over_life, collision, die_past_emitter,
        die_inside, die_outside, follow
    }
    OverLife {
        rotation, centre, acceleration, world_acceleration, thrust, outward, around, axis, braking, square_drag, limit,
        velocity, world_velocity, orbit, radial, noise, pace
    }
    SpeedLimit { speed, axes, half_life }
    Noise { speed, steering, axes, wavelength, scroll, octaves, seed }
    Turbulence { strength, wavelength, frequency }
    Collision { bounce, slide, die, report }
    Owner { bounds, reach, important, parts, triggers, sounds }
    Part { position, rotation }
    Paint {
        texture, blend, fog, lit, depth_test, sort_bias, distortion, material, color, color_parameter, alpha, size, tint,
        tint_period, opacity
    }
    Entry {
        at, frame, direction, create, blocking_create, stop, destroy, call, default_script, sound, hide, transparency,
        glow, diffuse, scale, scroll, spin, light, replace, animate
    }
    Create { effect, part, offset, scale, slot }
    DefaultScript { part }
    Sound { name, kind, probability, priority, volume }
    PartRamp { part, start, end, duration }
    Ribbon { name, position, rotation, rate, life, above, below, gravity, enabled, duration, face_camera, draw }
    Beam {
        name, position, targets, segment, half_width, noise, period, life, stagger, strands, persistent, face_camera,
        draw
    }
}
