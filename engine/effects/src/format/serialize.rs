//! Serialises the format in its shortest spelling: no key that is at its default, and a bare number where one will do.
//!
//! A table whose keys all have defaults is listed here, and is compared with its own `Default`, so that each default is
//! stated once. Enums, and tables with a required key, derive `Serialize` where they are defined.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::*;

/// Decimal digits that are enough for any angle that a person or an importer wrote in degrees.
const DEGREE_DIGITS_MAX: usize = 7;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! key {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident, $key:literal) => {
        $key
    };
}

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
    Terms<T> { start, speed, acceleration, end, change, middle, slopes, ease, curve, over, before, after, group }
    Axes<T> { x, y, z }
    Tint { rgb, red, green, blue, alpha, hsv }
    ClosedForm { kind as "type", a, b, c, offset, life_spread, scale, opacity }
    Scaled { vector, scale }
    Offset { axis, length }
    Ramp { start, end, spread }
    Decal { name, kind as "type", position, radius, aspect, angle, life, draw }
    Footprints { size, stride, spread, life, draw }
    Foam { wake_texture, draw }
    Draw {
        texture, mesh, grid, blend, fog, unlit, order, depth_test, depth_write, sort_bias, soft, distortion, head, tail,
        size, aspect, scale_size, color, alpha, flipbook, by_speed, twinkle, thin, repeat, corners, ring, strip, shades
    }
    Twinkle { speed, size, show_fraction }
    Emitter {
        name, number, position, copies, rotation, space, vanish_on_stop, emit, shape, birth, motion, closed_form,
        animate, draw, children as "child"
    }
    Emit { rate, burst, interval, spacing, steps, initial, enabled, delay, duration, total, max_live, when }
    Birth {
        life, shared_life, speed, speed_variation, velocity, pivot, inherit_velocity, inherit_movement, ground_snap,
        size, angle, spin, tumble, shade, alpha, tints, inherit_tint, cell
    }
    Inherit { scale, variation }
    Model { file, scale, clip, frame_rate, hooks }
    Animate { clip, speed, once, from, fade }
    Scroll { part, u, v }
    Motion { gravity, acceleration, drag, wind, attraction, spring, turbulence, collision, die_past_emitter, follow }
    Turbulence { strength, wavelength, frequency }
    Collision { bounce, slide, die }
    Owner { bounds, reach, important, parts, triggers, sounds }
    Part { position, rotation }
    Paint {
        texture, blend, fog, lit, depth_test, sort_bias, distortion, color, alpha, size, tint, tint_period, opacity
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

impl Serialize for Angle {
    /// In degrees if a short number of them reads back as exactly this angle, and else in radians.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let exact = f64::from(self.0).to_degrees();
        let mut roundings = (0..DEGREE_DIGITS_MAX).filter_map(|decimals| format!("{exact:.decimals$e}").parse().ok());
        match roundings.find(|&degrees| Self::from_degrees(degrees) == *self) {
            Some(degrees) if degrees != 0.0 => serializer.collect_str(&format_args!("{degrees}deg")),
            _ => serializer.serialize_f32(self.0),
        }
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [red, green, blue] = self.0.map(|share| (share * 255.0).round() as u8);
        serializer.collect_str(&format_args!("#{red:02x}{green:02x}{blue:02x}"))
    }
}

impl<T: Scalar> Serialize for Range<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_fixed() { self.low.serialize(serializer) } else { [self.low, self.high].serialize(serializer) }
    }
}

impl<T: Scalar> Serialize for Value<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::from(self.range) {
            return self.range.serialize(serializer);
        }
        let driven = value::Driven {
            value: Some(self.range).filter(|range| range.ends() != [1.0; 2]),
            parameter: self.parameter.clone(),
            over_time: self.over_time.clone(),
            period: self.period,
        };
        driven.serialize(serializer)
    }
}

impl<T: Scalar> Serialize for Channel<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.start {
            Some(start) if *self == Self::from(start) => start.serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

impl<T: Serialize> Serialize for Key<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.ease {
            Ease::Linear => (self.at, &self.value).serialize(serializer),
            ease => (self.at, &self.value, ease).serialize(serializer),
        }
    }
}

impl<T: Serialize> Serialize for Curve<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [Key { at: 0.0, value, ease: Ease::Linear }] => value.serialize(serializer),
            keys => keys.serialize(serializer),
        }
    }
}
