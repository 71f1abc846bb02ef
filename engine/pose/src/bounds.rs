//! Bounds of a posed model, without visiting its vertices.
//!
//! A skinned vertex is a weighted mean of where its joints would each put it. So it lies within any convex shape that
//! holds, for each joint, the box of that joint's vertices as moved by that joint. A morph target widens a box by its
//! weight times the box of its offsets.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::error::invalid;
use crate::{Clip, Error, JOINTS_MAX, Model, Part, Pose, REACH_METRES_MAX};

/// Nodes, channels and boxes that measuring a model's clips may visit, beyond each clip's two ends.
const VISITS_MAX: usize = 1 << 20;
/// Evenly spaced samples of a clip, beside those at and between its keys.
const EVEN_SAMPLES: u32 = 32;
/// Covers what moves between samples.
const MARGIN: f64 = 1.1;

/// The low and the high corner.
type Aabb = [DVec3; 2];

const EMPTY: Aabb = [DVec3::INFINITY, DVec3::NEG_INFINITY];

fn union(a: Aabb, b: Aabb) -> Aabb {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn include(aabb: &mut Aabb, point: Vec3) {
    *aabb = union(*aabb, [point.as_dvec3(); 2]);
}

/// Boxes around a mesh's vertices.
#[derive(Debug, Clone)]
pub(crate) struct MeshBoxes {
    whole: Aabb,
    /// Around the vertices that no joint moves.
    loose: Option<Aabb>,
    /// For each joint that moves vertices, in rising order: its place in the skin, and their box.
    pub(crate) joints: Vec<(usize, Aabb)>,
    /// Around each target's offsets, and zero.
    pub(crate) morphs: Vec<Aabb>,
}

impl MeshBoxes {
    pub(crate) fn new(parts: &[Part]) -> Self {
        let (mut whole, mut loose, mut joints) = (EMPTY, EMPTY, vec![EMPTY; JOINTS_MAX]);
        for vertex in parts.iter().flat_map(|part| &part.vertices) {
            include(&mut whole, vertex.position.into());
            if vertex.weights == [0; 4] {
                include(&mut loose, vertex.position.into());
            }
            for slot in (0..4).filter(|&slot| vertex.weights[slot] > 0) {
                include(&mut joints[usize::from(vertex.joints[slot])], vertex.position.into());
            }
        }
        let mut morphs = vec![[DVec3::ZERO; 2]; parts.iter().map(|part| part.morphs.len()).max().unwrap_or(0)];
        for part in parts {
            for (aabb, morph) in morphs.iter_mut().zip(&part.morphs) {
                morph.iter().for_each(|offsets| include(aabb, offsets[0]));
            }
        }
        let joints = joints.into_iter().enumerate().filter(|&(_, aabb)| aabb != EMPTY).collect();
        Self { whole, loose: (loose != EMPTY).then_some(loose), joints, morphs }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.joints[..]) + size_of_val(&self.morphs[..])
    }
}

impl Pose {
    /// The low and high corners of a box around all that the posed model draws, once moved by `placement`.
    /// `None` if it draws nothing.
    pub fn bounds(&self, model: &Model, placement: DAffine3) -> Option<[DVec3; 2]> {
        let mut all = EMPTY;
        self.visit_boxes(model, |transform, [low, high]| {
            let transform = placement * transform;
            let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
            let (centre, half) = (transform.transform_point3((low + high) * 0.5), (high - low) * 0.5);
            let half = x_axis.abs() * half.x + y_axis.abs() * half.y + z_axis.abs() * half.z;
            all = union(all, [centre - half, centre + half]);
        });
        (all[0].is_finite() && all[1].is_finite()).then_some(all)
    }

    /// Visits boxes whose convex hull holds every drawn vertex, each with its transform into the model's space.
    fn visit_boxes(&self, model: &Model, mut visit: impl FnMut(DAffine3, Aabb)) {
        for (index, (node, &world)) in model.nodes.iter().zip(&self.world).enumerate() {
            let Some(mesh) = node.mesh else { continue };
            let boxes = &model.meshes[mesh].boxes;
            let mut slack = [DVec3::ZERO; 2];
            for (offsets, &weight) in boxes.morphs.iter().zip(self.weights(index)) {
                let [a, b] = offsets.map(|corner| corner * f64::from(weight));
                slack = [slack[0] + a.min(b), slack[1] + a.max(b)];
            }
            let mut visit = |transform, [low, high]: Aabb| visit(transform, [low + slack[0], high + slack[1]]);
            let Some(skin) = node.skin else {
                visit(world, boxes.whole);
                continue;
            };
            boxes.loose.into_iter().for_each(|aabb| visit(world, aabb));
            boxes.joints.iter().for_each(|&(joint, aabb)| visit(self.joint(model, skin, joint), aabb));
        }
    }

    /// How far from the origin the drawn vertices can be.
    fn reach(&self, model: &Model) -> Result<f64, Error> {
        let near = |point: DVec3| point.length() <= REACH_METRES_MAX;
        let mut sane = self.world.iter().all(|world| world.is_finite() && near(world.translation));
        let mut reach = 0.0f64;
        self.visit_boxes(model, |transform, aabb| {
            for corner in 0..8 {
                let corner = DVec3::new(aabb[corner & 1].x, aabb[corner >> 1 & 1].y, aabb[corner >> 2].z);
                let corner = transform.transform_point3(corner);
                sane &= near(corner);
                reach = reach.max(corner.length());
            }
        });
        if sane { Ok(reach) } else { Err(invalid!("the model reaches more than {REACH_METRES_MAX} m from its origin")) }
    }
}

/// A model's bounds at rest, and the radius that holds all its poses.
pub(crate) fn measure(model: &Model) -> Result<(Aabb, f64), Error> {
    let mut pose = Pose::default();
    model.pose(None, &mut pose);
    let mut radius = pose.reach(model)?;
    let bounds = pose.bounds(model, DAffine3::IDENTITY).unwrap_or_default();
    let mut visits = model.nodes.len();
    pose.visit_boxes(model, |_, _| visits += 1);
    for (index, clip) in model.clips.iter().enumerate() {
        let allowed = VISITS_MAX / model.clips.len() / (1 + visits + clip.channels.len());
        for seconds in sample_times(clip, allowed) {
            model.pose(Some((index, seconds)), &mut pose);
            let reach = pose.reach(model).map_err(|error| error.at(format_args!("clip {:?}", clip.name)))?;
            radius = radius.max(reach * MARGIN);
        }
    }
    Ok((bounds, radius))
}

/// Both ends, and up to `allowed` more. Keys come first, since a brief leap shows only there.
fn sample_times(clip: &Clip, allowed: usize) -> Vec<f64> {
    let mut keys: Vec<f32> = clip.channels.iter().flat_map(|channel| &channel.times).copied().collect();
    keys.sort_unstable_by(f32::total_cmp);
    keys.dedup();
    let stride = keys.len().div_ceil(allowed.max(1)).max(1);
    let at_keys = keys.iter().step_by(stride).map(|&time| f64::from(time));
    let even = (1..EVEN_SAMPLES).map(|step| clip.seconds * f64::from(step) / f64::from(EVEN_SAMPLES));
    let between = keys.windows(2).map(|pair| (f64::from(pair[0]) + f64::from(pair[1])) * 0.5);
    [0.0, clip.seconds].into_iter().chain(at_keys.chain(even).chain(between).take(allowed)).collect()
}
