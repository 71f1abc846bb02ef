//! The start size, the Size over Lifetime module, and the renderer's bounds on the size on the screen.
//!
//! Unity's size is a quad's whole width, and the format's is half of it.

use glam::DVec3;

use super::settings::{FACTOR, LENGTH, System, limited};
use super::values::{MinMaxCurve, axes, is_ticked, number};
use crate::format::{Channel, Emitter, Terms};
use crate::import::builders::PLAIN;
use crate::import::notes::Notes;

/// The group of the channels that grow alike on all axes.
const GROUP: u8 = 2;
/// The format's sizes are above 0. This many metres are too few to see.
const HALF_SIZE_METRES_MIN: f64 = 1e-6;
/// The screen is taken to show this many metres, as it does 10 m away at Unity's default field of view of 60°.
const SCREEN_METRES: f64 = 11.5;
/// A Max Particle Size below this share of the screen is what sets the size, and not a guard for close-ups.
const SHAPING_SHARE_MAX: f64 = 0.1;

/// Sets an emitter's sizes. `half_size` is `birth.size` for a size of 1: a half for a quad, and its radius for a mesh.
///
/// Returns the metres of half a particle's width at a size of 1, which its children need in order to inherit its size.
pub(super) fn apply(system: &System<'_>, half_size: f64, emitter: &mut Emitter, notes: &mut Notes) -> f64 {
    let is_mesh = emitter.draw.mesh.is_some();
    let mut start = system.start_size();
    if !is_mesh && emitter.draw.is_visible() {
        start = within_screen_bounds(system, start, notes);
    }
    // The width carries the size, and the other axes are shares of it.
    let width_unit = system.scale.x.abs().max(f64::EPSILON);
    let mut shares = [1.0; 3].map(MinMaxCurve::constant);
    if is_ticked(system.initial(), "size3D", false) {
        let [height, depth] =
            ["startSizeY", "startSizeZ"].map(|key| MinMaxCurve::read(system.initial(), key, 1.0).map(f64::abs));
        let sizes = [start.clone(), height.scaled(system.inherited.size), depth.scaled(system.inherited.size)];
        notes.add_if(!sizes.iter().all(MinMaxCurve::is_steady), "a 3D start size that changes with time is its mean");
        let width = start.most().max(HALF_SIZE_METRES_MIN);
        shares = sizes.map(|size| MinMaxCurve::between(size.means()).scaled(1.0 / width));
        start = MinMaxCurve::constant(width);
    }
    let half_width = start.scaled(width_unit * half_size / system.inherited.size_in_look);
    let half_width = limited(&half_width, LENGTH, "half the start size", notes);
    emitter.birth.size = half_width.map(|size| size.max(HALF_SIZE_METRES_MIN)).value(PLAIN, system.cycle);

    let mut growth = [1.0; 3].map(MinMaxCurve::constant);
    let mut group = 0;
    if let Some(module) = system.module("SizeModule") {
        let curve = MinMaxCurve::read(module, "curve", 1.0).map(|size| size.max(0.0));
        if is_ticked(module, "separateAxes", false) {
            growth = MinMaxCurve::read_axes(module, ["curve", "y", "z"], 1.0);
        } else if curve.is_random() {
            growth = [curve.clone(), curve.clone(), curve];
            group = GROUP;
        } else {
            emitter.draw.size = limited(&curve, FACTOR, "the size over lifetime", notes).life_curve();
        }
    }
    let stretch = if system.is_unevenly_scaled() { system.scale.abs() / width_unit } else { DVec3::ONE };
    let channel = |axis: usize| {
        // A quad has no depth to scale.
        let is_felt = is_mesh || axis < 2;
        if is_felt { product(&shares[axis].scaled(stretch[axis]), &growth[axis], group) } else { Channel::default() }
    };
    emitter.draw.scale = axes([0, 1, 2].map(channel));
    width_unit * half_size
}

/// Returns the sign of the start size on each axis, which [`apply`] leaves out.
pub(super) fn start_signs(system: &System<'_>) -> DVec3 {
    let is_3d = is_ticked(system.initial(), "size3D", false);
    let keys = if is_3d { ["startSize", "startSizeY", "startSizeZ"] } else { ["startSize"; 3] };
    MinMaxCurve::read_axes(system.initial(), keys, 1.0).map(|size| size.mean().signum()).into()
}

/// Returns the channel of a steady number times a curve over the life.
fn product(start: &MinMaxCurve, growth: &MinMaxCurve, group: u8) -> Channel {
    if growth.is_always(1.0) {
        return start.channel(PLAIN, 1.0);
    }
    let start = (!start.is_always(1.0)).then(|| PLAIN.range(start.means()));
    Channel(Box::new(Terms { start, ..*growth.grouped_channel(group).0 }))
}

/// Stands in for Min and Max Particle Size, which are shares of the screen and so need a camera.
fn within_screen_bounds(system: &System<'_>, start: MinMaxCurve, notes: &mut Notes) -> MinMaxCurve {
    let growth = system.mean_size_over_life().most() / start.mean().max(f64::EPSILON);
    let screen_per_unit = growth * system.mean_scale() / (SCREEN_METRES * system.metres_per_unit);
    let least_share = number(system.renderer, "m_MinParticleSize", 0.0);
    let is_raised = start.mean() * screen_per_unit < least_share;
    notes.add_if(is_raised, "Min Particle Size is left out, so particles look smaller from afar than in Unity");

    let most_share = number(system.renderer, "m_MaxParticleSize", 0.5).max(0.0);
    if start.most() * screen_per_unit <= most_share {
        return start;
    }
    if most_share >= SHAPING_SHARE_MAX {
        notes.add("Max Particle Size is left out, so particles look larger from nearby than in Unity");
        return start;
    }
    notes.add("Max Particle Size limits the size as it would from 10 m away, wherever the camera is");
    start.map(|size| size.min(most_share / screen_per_unit))
}
