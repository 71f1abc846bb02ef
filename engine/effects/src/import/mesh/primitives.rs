//! The simple shapes that game engines have built in.
//!
//! Each is centred on the origin, stands along +Y, and has its triangles anticlockwise as seen from outside. On a round
//! shape the texture starts at +Z, goes around towards +X, and runs from the top down.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::geometry::{Geometry, Vertex};

/// A point of the outline that [`lathe`] turns about Y. In its vectors, X is away from the axis.
#[derive(Clone, Copy)]
pub(crate) struct ProfilePoint {
    pub(crate) position: Vec2,
    pub(crate) normal: Vec2,
    /// How far down the texture the point is.
    pub(crate) v: f32,
}

/// Returns a face that shows the whole texture, from its top left, top right, bottom right and bottom left corners.
pub(crate) fn face(corners: [Vec3; 4]) -> Geometry {
    let [top_left, top_right, bottom_right, bottom_left] = corners;
    let normal = (bottom_right - top_left).cross(top_right - bottom_left).normalize_or(Vec3::Z);
    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let vertices = corners.into_iter().zip(uvs).map(|(position, uv)| white_vertex(position, normal, uv)).collect();
    Geometry { vertices, triangles: vec![[0, 3, 1], [1, 3, 2]] }
}

/// Returns a rectangle. `right` and `up` lead from its centre to the middles of the texture's right and top edges.
pub(crate) fn rectangle(centre: Vec3, right: Vec3, up: Vec3) -> Geometry {
    face([centre - right + up, centre + right + up, centre + right - up, centre - right - up])
}

/// Returns a rectangle that faces +Y, with the texture's top towards −Z.
pub(crate) fn plane(size: Vec2) -> Geometry {
    rectangle(Vec3::ZERO, Vec3::X * size.x / 2.0, Vec3::NEG_Z * size.y / 2.0)
}

/// Returns the faces of a box, each with the whole texture: those towards +Z, +X, −Z, −X, +Y and −Y.
pub(crate) fn cuboid_faces(size: Vec3) -> [Geometry; 6] {
    let [x, y, z] = Vec3::AXES.map(|axis| axis * size / 2.0);
    [
        rectangle(z, x, y),
        rectangle(x, -z, y),
        rectangle(-z, -x, y),
        rectangle(-x, z, y),
        rectangle(y, -x, z),
        rectangle(-y, x, z),
    ]
}

/// Returns a box.
pub(crate) fn cuboid(size: Vec3) -> Geometry {
    Geometry::joined(cuboid_faces(size))
}

/// Returns a sphere, which is stretched if its height is not twice its radius. `rings` counts its bands.
pub(crate) fn sphere(radius: f32, height: f32, segments: u32, rings: u32) -> Geometry {
    lathe(&Vec::from_iter(arc(Vec2::ZERO, Vec2::new(radius, height / 2.0), [0.0, PI], [0.0, 1.0], rings)), segments)
}

/// Returns a capsule, whose height includes its ends. Each end takes a third of the texture, and `rings` bands.
pub(crate) fn capsule(radius: f32, height: f32, segments: u32, rings: u32) -> Geometry {
    let centre = Vec2::Y * (height / 2.0 - radius).max(0.0);
    let top = arc(centre, Vec2::splat(radius), [0.0, FRAC_PI_2], [0.0, 1.0 / 3.0], rings);
    let bottom = arc(-centre, Vec2::splat(radius), [FRAC_PI_2, PI], [2.0 / 3.0, 1.0], rings);
    lathe(&Vec::from_iter(top.chain(bottom)), segments)
}

/// Returns a torus whose tube's middle is `radius` from the axis. `rings` counts the bands around the tube.
pub(crate) fn torus(radius: f32, tube_radius: f32, segments: u32, rings: u32) -> Geometry {
    // The texture starts on the inside, and goes over the top.
    let tube = arc(Vec2::X * radius, Vec2::splat(tube_radius), [-FRAC_PI_2, TAU - FRAC_PI_2], [0.0, 1.0], rings);
    lathe(&Vec::from_iter(tube), segments)
}

/// Returns the side, the top and the bottom of a cylinder or a cone, each with the whole texture.
pub(crate) fn cylinder_parts(top_radius: f32, bottom_radius: f32, height: f32, segments: u32) -> [Geometry; 3] {
    let top = Vec2::new(top_radius, height / 2.0);
    let bottom = Vec2::new(bottom_radius, -height / 2.0);
    let normal = Vec2::new(height, bottom_radius - top_radius).normalize_or(Vec2::X);
    let side = [ProfilePoint { position: top, normal, v: 0.0 }, ProfilePoint { position: bottom, normal, v: 1.0 }];
    [lathe(&side, segments), disc(top, Vec2::Y, segments), disc(bottom, Vec2::NEG_Y, segments)]
}

/// Returns a cylinder or a cone, closed at both ends.
pub(crate) fn cylinder(top_radius: f32, bottom_radius: f32, height: f32, segments: u32) -> Geometry {
    Geometry::joined(cylinder_parts(top_radius, bottom_radius, height, segments))
}

/// Returns a flat disc through a point of its rim. It faces up or down, and its texture lies flat on it.
pub(crate) fn disc(rim: Vec2, normal: Vec2, segments: u32) -> Geometry {
    let mut profile = [Vec2::new(0.0, rim.y), rim].map(|position| ProfilePoint { position, normal, v: 0.0 });
    if normal.y < 0.0 {
        profile.reverse();
    }
    let mut disc = lathe(&profile, segments);
    let diameter = (2.0 * rim.x).max(f32::EPSILON);
    for Vertex { position, uv, .. } in &mut disc.vertices {
        *uv = [0.5 + position.x / diameter, 0.5 + normal.y * position.z / diameter];
    }
    disc
}

/// Returns points along part of an ellipse. Its angles are from the top, and go outwards.
pub(crate) fn arc(
    centre: Vec2,
    radii: Vec2,
    [first_angle, last_angle]: [f32; 2],
    [first_v, last_v]: [f32; 2],
    steps: u32,
) -> impl Iterator<Item = ProfilePoint> {
    (0..=steps).map(move |step| {
        let share = step as f32 / steps as f32;
        let angle = first_angle + (last_angle - first_angle) * share;
        let direction = Vec2::new(libm::sinf(angle), libm::cosf(angle));
        ProfilePoint {
            position: centre + direction * radii,
            // Stretching a circle along one axis leans its normals towards the other.
            normal: (direction * Vec2::new(radii.y, radii.x)).normalize_or(direction),
            v: first_v + (last_v - first_v) * share,
        }
    })
}

/// Turns an outline about Y, in this many steps. The outline runs down the outside of the shape.
pub(crate) fn lathe(profile: &[ProfilePoint], segments: u32) -> Geometry {
    let mut geometry = Geometry::default();
    for point in profile {
        for segment in 0..=segments {
            let u = segment as f32 / segments as f32;
            let outwards = Vec3::new(libm::sinf(u * TAU), 0.0, libm::cosf(u * TAU));
            let turned = |vector: Vec2| outwards * vector.x + Vec3::Y * vector.y;
            geometry.vertices.push(white_vertex(turned(point.position), turned(point.normal), [u, point.v]));
        }
    }
    let row_length = segments + 1;
    for row in 1..profile.len() as u32 {
        for segment in 0..segments {
            let below = row * row_length + segment;
            let above = below - row_length;
            geometry.triangles.extend([[above, below, above + 1], [above + 1, below, below + 1]]);
        }
    }
    geometry
}

fn white_vertex(position: Vec3, normal: Vec3, uv: [f32; 2]) -> Vertex {
    Vertex { position, normal, uv, color: Vec4::ONE }
}
