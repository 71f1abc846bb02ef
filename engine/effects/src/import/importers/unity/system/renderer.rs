//! The `ParticleSystemRenderer`: its modes and alignments, its pivot and flips, and its place in the drawing order.
//!
//! | render mode | `draw` |
//! | --- | --- |
//! | Billboard, Mesh | a `head` that follows the render alignment |
//! | Stretched Billboard | a `tail`, and no head |
//! | Horizontal Billboard | a `fixed` head, laid level |
//! | Vertical Billboard | an `upright` head |

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use glam::{DQuat, DVec3};

use super::super::assets::Assets;
use super::settings::{SIGNED, System, limited_number};
use super::values::{MIRROR, is_ticked, number, rotation_of, share, vector};
use super::{by_speed, sheet, size, spin};
use crate::format::{Blend, Draw, Emitter, Facing, Order, Tail};
use crate::import::builders::{bounded, rounded};
use crate::import::context::ImportContext;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// From this `serializedVersion` of the renderer on, a mesh follows the render alignment.
const VERSION_WITH_ALIGNED_MESHES: i32 = 4;
/// The longest time that a tail of the format reaches back, in seconds.
const TAIL_SECONDS_MAX: f64 = 10.0;
/// A viewer draws a tail that is shorter than this as a square.
const TAIL_METRES_MIN: f64 = 0.025;
/// The corners of a quad about its centre, from its top left.
const CORNERS: [[f64; 2]; 4] = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

#[derive(Clone, Copy, PartialEq)]
enum RenderMode {
    Billboard,
    Stretched,
    Horizontal,
    Vertical,
    Mesh,
    None,
}

impl RenderMode {
    fn read(renderer: &Element) -> Self {
        match renderer.choice("m_RenderMode", 0) {
            _ if !is_enabled(renderer) => Self::None,
            1 => Self::Stretched,
            2 => Self::Horizontal,
            3 => Self::Vertical,
            4 => Self::Mesh,
            5 => Self::None,
            _ => Self::Billboard,
        }
    }
}

/// What a billboard or a mesh takes its axes from.
#[derive(Clone, Copy, PartialEq)]
enum Alignment {
    /// The camera's plane or its position, which differ little.
    View,
    World,
    Local,
    Velocity,
}

impl Alignment {
    /// Returns `None` for the modes that have an alignment of their own.
    fn read(renderer: &Element) -> Option<Self> {
        let version = renderer.choice("serializedVersion", 0);
        match (RenderMode::read(renderer), renderer.choice("m_RenderAlignment", 0)) {
            (RenderMode::Mesh, _) if version < VERSION_WITH_ALIGNED_MESHES => Some(Self::Local),
            (RenderMode::Billboard | RenderMode::Mesh, alignment) => Some(match alignment {
                1 => Self::World,
                2 => Self::Local,
                4 => Self::Velocity,
                _ => Self::View,
            }),
            _ => None,
        }
    }
}

/// A renderer's Sorting Layer and its Order in Layer. The greater is drawn later.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortingOrder {
    layer: i32,
    order: i32,
}

impl SortingOrder {
    pub(super) fn read(renderer: &Element) -> Self {
        Self { layer: renderer.choice("m_SortingLayer", 0), order: renderer.choice("m_SortingOrder", 0) }
    }
}

/// Returns whether a renderer draws anything, trails included.
pub(super) fn is_enabled(renderer: &Element) -> bool {
    renderer.exists() && is_ticked(renderer, "m_Enabled", true)
}

/// Returns whether a renderer draws the particles themselves.
pub(super) fn draws_particles(renderer: &Element) -> bool {
    RenderMode::read(renderer) != RenderMode::None
}

/// Returns whether particles lie in their system's own axes, so that their emitter should have those.
pub(super) fn is_locally_aligned(renderer: &Element) -> bool {
    Alignment::read(renderer) == Some(Alignment::Local)
}

/// Returns the reference to one of a renderer's materials. The first is the particles', and the second the trails'.
pub(super) fn material(renderer: &Element, index: usize) -> &Element {
    renderer.get("m_Materials").children.get(index).unwrap_or(Element::missing())
}

/// Sets all of how an emitter's particles are drawn. Their colours must be set already. Returns what
/// [`size::apply`] does.
pub(super) fn apply(
    system: &System<'_>,
    emitter: &mut Emitter,
    assets: &mut Assets,
    context: &mut ImportContext<'_>,
) -> f64 {
    let renderer = system.renderer;
    let mode = RenderMode::read(renderer);
    if mode == RenderMode::None {
        // Trails and sub-emitters can still inherit the size.
        emitter.draw.head = Facing::None;
        return size::apply(system, 0.5, emitter, &mut context.notes);
    }
    // Unity draws these two smaller: their size is the diagonal of a quad that is turned by an eighth.
    let mut half_size =
        if matches!(mode, RenderMode::Horizontal | RenderMode::Vertical) { FRAC_1_SQRT_2 / 2.0 } else { 0.5 };
    if mode == RenderMode::Mesh {
        let has_more =
            ["m_Mesh1", "m_Mesh2", "m_Mesh3"].iter().any(|key| number(renderer.get(key), "fileID", 0.0) != 0.0);
        context.notes.add_if(has_more, "of several meshes, only the first is drawn");
        let pivot = vector(renderer, "m_Pivot", 0.0) * MIRROR;
        if let Some(mesh) = assets.mesh(renderer.get("m_Mesh"), material(renderer, 0), pivot, context) {
            emitter.draw.mesh = Some(mesh.name);
            half_size = mesh.radius;
        }
    } else if let Some(sprites) = sheet::sprites(system) {
        assets.apply_sprites(&sprites, &mut emitter.draw, context);
    }

    let notes = &mut context.notes;
    let half_width = size::apply(system, half_size, emitter, notes);
    if mode == RenderMode::Stretched {
        emitter.draw.head = Facing::None;
        emitter.draw.tail = Some(tail(system, notes));
    } else {
        let base = align(system, mode, &mut emitter.draw, notes);
        spin::apply(system, base, emitter, notes);
    }
    apply_pivot(renderer, &mut emitter.draw, notes);
    apply_flips(system, &mut emitter.draw, notes);
    sheet::apply(system, emitter, notes);
    emitter.draw.by_speed = by_speed::by_speed(system, notes);
    emitter.draw.scale_size = true;
    assets.apply_material(material(renderer, 0), &mut emitter.draw, context);
    emitter.draw.order = order(renderer, &emitter.draw);
    half_width
}

/// Sets which way heads face, and returns the rotation that they need within those axes.
fn align(system: &System<'_>, mode: RenderMode, draw: &mut Draw, notes: &mut Notes) -> DQuat {
    let to_world = system.tree_rotation.conjugate();
    let mut alignment = Alignment::read(system.renderer);
    if alignment.is_some()
        && system.module("ShapeModule").is_some_and(|shape| is_ticked(shape, "alignToDirection", false))
    {
        notes.add("Align To Direction follows the way that a particle moves, and not the way that it set out");
        alignment = Some(Alignment::Velocity);
    }
    let (head, base) = match alignment {
        None if mode == RenderMode::Vertical => (Facing::Upright, DQuat::IDENTITY),
        // The quad's normal, +Z, goes to +Y.
        None => (Facing::Fixed, to_world * rotation_of(DVec3::NEG_X * FRAC_PI_2)),
        Some(Alignment::View) if draw.mesh.is_some() => (Facing::View, DQuat::IDENTITY),
        Some(Alignment::View) => (Facing::Camera, DQuat::IDENTITY),
        Some(Alignment::World) => (Facing::Fixed, to_world),
        Some(Alignment::Local) => (Facing::Fixed, system.rotation),
        // Unity's forward, which is −Z here, goes to the +Y that the format lays along the velocity.
        Some(Alignment::Velocity) => (Facing::Velocity, rotation_of(DVec3::X * FRAC_PI_2)),
    };
    draw.head = head;
    base
}

/// Converts a stretched billboard, which is `Length Scale × size + Speed Scale × speed` long.
fn tail(system: &System<'_>, notes: &mut Notes) -> Tail {
    let renderer = system.renderer;
    notes.add_if(number(renderer, "m_CameraVelocityScale", 0.0) != 0.0, "the camera's movement stretches nothing");
    notes.add_if(is_ticked(renderer, "m_FreeformStretching", false), "freeform stretching is ordinary stretching");
    let seconds = number(renderer, "m_VelocityScale", 0.0) / system.pace;
    let half_sizes = 2.0 * number(renderer, "m_LengthScale", 2.0);
    let longest = system.mean_size_over_life().most() * system.mean_scale() * half_sizes.abs() / 2.0;
    let is_too_short = seconds == 0.0 && half_sizes != 2.0 && longest < TAIL_METRES_MIN;
    notes.add_if(is_too_short, "a stretched billboard that is shorter than 2.5 cm is drawn as a square");
    Tail {
        time: rounded(limited_number(seconds, -TAIL_SECONDS_MAX..=TAIL_SECONDS_MAX, "the speed scale", notes)),
        length: rounded(limited_number(half_sizes, SIGNED, "twice the length scale", notes)),
        ..Tail::default()
    }
}

/// Moves a quad by its pivot, which is in whole sizes.
fn apply_pivot(renderer: &Element, draw: &mut Draw, notes: &mut Notes) {
    // A mesh was moved as it was gathered.
    if draw.mesh.is_some() {
        return;
    }
    let pivot = vector(renderer, "m_Pivot", 0.0);
    if draw.tail.is_some() {
        notes.add_if(pivot != DVec3::ZERO, "the pivot of a stretched billboard is left out");
        return;
    }
    notes.add_if(pivot.z != 0.0, "the Z of a billboard's pivot is left out");
    if pivot.x != 0.0 || pivot.y != 0.0 {
        draw.corners = Some(CORNERS.map(|[x, y]| [x + 2.0 * pivot.x, y + 2.0 * pivot.y].map(bounded)));
    }
}

/// Mirrors a share of the particles on each axis. Before Unity 2018.3 the shares were the texture sheet's.
fn apply_flips(system: &System<'_>, draw: &mut Draw, notes: &mut Notes) {
    let mut shares = vector(system.renderer, "m_Flip", 0.0).clamp(DVec3::ZERO, DVec3::ONE);
    if let Some(sheet) = system.module("UVModule").filter(|_| !system.renderer.get("m_Flip").exists()) {
        shares = DVec3::new(share(sheet, "flipU", 0.0), share(sheet, "flipV", 0.0), 0.0);
    }
    // A negative scale or size mirrors every particle, so that those which flip come back.
    let signs = system.scale * size::start_signs(system);
    shares = DVec3::select(signs.cmplt(DVec3::ZERO), 1.0 - shares, shares);
    if draw.mesh.is_none() {
        shares.z = 0.0;
    }
    if draw.tail.is_some() {
        notes.add_if(shares != DVec3::ZERO, "a stretched billboard is not flipped");
    } else {
        draw.flip = shares.to_array().map(rounded);
    }
}

/// Converts the sort mode. Without one, Unity draws particles about in the order of their births.
fn order(renderer: &Element, draw: &Draw) -> Option<Order> {
    let order = match renderer.choice("m_SortMode", 0) {
        0 | 3 => Order::OldestFirst,
        2 => Order::NewestFirst,
        _ => Order::Depth,
    };
    // Where light only adds up, no order shows.
    (draw.blend != Blend::Add).then_some(order)
}
