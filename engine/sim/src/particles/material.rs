//! The parts of a look that carry an emitter's drawing options over unchanged.

use emberline_codec::curve_of_keys;
use emberline_effects::format::{Blend, Cells, Draw, Emitter, Facing, Fog, Light, Order, Wrap};
use emberline_effects::{Drawable, Effect};
use emberline_proto::AssetHash;
use emberline_proto::v1::{self, head, material};

use super::row::wire_keys;

/// Builds a look with everything but its name, its outline, and how its numbers are coded.
pub(crate) fn plain_parts(effect: &Effect, emitter: &Emitter) -> v1::Look {
    let draw = &emitter.draw;
    let texture = effect.texture(emitter);
    let mesh = effect.mesh(emitter);
    let [columns, rows] = draw.grid.unwrap_or(texture.grid);
    let facing = match draw.head {
        _ if mesh.is_some() => Some(head::Facing::Mesh),
        Facing::Camera
        | Facing::View
        | Facing::Roll
        | Facing::Axis
        | Facing::Travel
        | Facing::Velocity
        | Facing::Fixed => Some(head::Facing::Unspecified),
        Facing::Upright => Some(head::Facing::Upright),
        Facing::Plane => Some(head::Facing::Plane),
        Facing::None => None,
    };
    v1::Look {
        material: Some(material(draw, mesh.map_or(texture.hash, |mesh| mesh.hash))),
        head: facing.map(|facing| v1::Head {
            facing: facing.into(),
            flipbook: flipbook(&draw.flipbook),
            mesh_rate: draw.mesh_rate,
        }),
        tail: draw.tail.as_ref().map(|tail| v1::Tail { flipbook: flipbook(&tail.flipbook) }),
        graph: effect.graph(&draw.material, Drawable::of_particles(draw, [columns, rows])),
        color_parameter: draw.color_parameter.as_ref().and_then(|name| effect.file().color_parameter(name)),
        light: effect.file().lights.iter().find(|light| light.is_on(&emitter.name)).map(wire_light),
        thin: draw.thin,
        columns,
        rows,
        ..v1::Look::default()
    }
}

fn flipbook(runs: &[Cells]) -> Vec<v1::FlipbookSegment> {
    runs.iter()
        .map(|&Cells { cells: [first, last], until, repeat }| v1::FlipbookSegment { until, first, last, repeat })
        .collect()
}

pub(crate) fn wire_light(light: &Light) -> v1::PointLight {
    let channel = |channel: usize| Some(curve_of_keys(&wire_keys(&light.color, |color| color.0[channel])));
    v1::PointLight {
        red: channel(0),
        green: channel(1),
        blue: channel(2),
        range: Some(curve_of_keys(&wire_keys(&light.range, |&metres| metres))),
        strength: Some(curve_of_keys(&wire_keys(&light.strength, |&strength| strength))),
        share: light.share,
        takes_color: light.takes_color,
    }
}

pub(crate) fn wire_blend(blend: Blend) -> material::Blend {
    match blend {
        Blend::Alpha => material::Blend::Alpha,
        Blend::Add => material::Blend::Add,
        Blend::Opaque => material::Blend::Opaque,
        Blend::AlphaKey => material::Blend::AlphaKey,
        Blend::Multiply => material::Blend::Multiply,
        Blend::Mod2x => material::Blend::Mod2x,
        Blend::Subtract => material::Blend::Subtract,
        Blend::Minus => material::Blend::Minus,
        Blend::Distort => material::Blend::Distort,
    }
}

pub(crate) fn wire_fog(fog: Option<Fog>) -> material::Fog {
    match fog {
        None => material::Fog::Unspecified,
        Some(Fog::Off) => material::Fog::Off,
        Some(Fog::Scene) => material::Fog::Scene,
        Some(Fog::Black) => material::Fog::Black,
        Some(Fog::White) => material::Fog::White,
        Some(Fog::Grey) => material::Fog::Grey,
        Some(Fog::Rain) => material::Fog::Rain,
    }
}

fn material(draw: &Draw, asset: AssetHash) -> v1::Material {
    let order = match draw.order {
        None => material::Order::Unspecified,
        Some(Order::Depth) => material::Order::Depth,
        Some(Order::OldestFirst) => material::Order::OldestFirst,
        Some(Order::NewestFirst) => material::Order::NewestFirst,
    };
    v1::Material {
        texture: asset.to_bytes(),
        soft: draw.soft,
        distortion: if draw.blend == Blend::Distort { draw.distortion } else { 0.0 },
        blend: wire_blend(draw.blend).into(),
        fog: wire_fog(draw.fog).into(),
        unlit: draw.unlit,
        order: order.into(),
        depth_test: draw.depth_test,
        depth_write: draw.depth_write,
        sort_bias: draw.sort_bias,
        repeat: draw.wrap() == Wrap::Repeat && draw.mesh.is_none(),
        distorts_in_order: draw.distort_in_order,
        ..v1::Material::default()
    }
}
