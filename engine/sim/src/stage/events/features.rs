//! Events about the world.

use std::sync::Arc;

use emberline_codec::{Bounds, is_sound_fog, is_sound_light};
use emberline_proto::limits;
use emberline_proto::v1::{self, refusal::Reason};
use glam::{DVec3, Vec3};

use crate::Sender;
use crate::checks::{self, Checked, LOCAL_METRES_MAX, at_most, number, refuse, require};
use crate::world::{Collider, Feature, Level, Shape, Terrain, Water, World};

const FEATURES_MAX: usize = 4096;
/// In one terrain, which a tick must index and encode; and in all of a stage's.
const TERRAIN_TRIANGLES_MAX: usize = 1 << 17;
const STAGE_TRIANGLES_MAX: usize = 1 << 21;
const EARTH: Vec3 = Vec3::new(0.27, 0.29, 0.2);
const SEA: Vec3 = Vec3::new(0.06, 0.25, 0.3);

fn size(what: &str, metres: f32) -> Checked<f64> {
    number(what, metres, 0.001..=LOCAL_METRES_MAX).map(f64::from)
}

fn half_size(what: &str, given: Option<v1::Vector>) -> Checked<DVec3> {
    let v1::Vector { x, y, z } = given.unwrap_or_default();
    Ok(DVec3::new(size(what, x)?, size(what, y)?, size(what, z)?) / 2.0)
}

type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

fn mesh(v1::Mesh { positions, indices }: &v1::Mesh) -> Checked<Mesh> {
    let ((points, spare_numbers), (triangles, spare_indices)) = (positions.as_chunks::<3>(), indices.as_chunks::<3>());
    require(spare_numbers.is_empty(), format_args!("{} numbers of positions are not whole points", positions.len()))?;
    require(
        spare_indices.is_empty() && !triangles.is_empty(),
        format_args!("{} indices are not one or more whole triangles", indices.len()),
    )?;
    at_most(triangles.len(), TERRAIN_TRIANGLES_MAX, "triangles in one terrain")?;
    let highest = indices.iter().max().map_or(0, |&index| index as usize);
    require(
        highest < points.len(),
        format_args!("index {highest} names no vertex; there are {}, from 0", points.len()),
    )?;
    Ok((points.iter().copied().map(Vec3::from).collect(), triangles.to_vec()))
}

fn height_map(v1::HeightMap { columns, spacing, heights }: &v1::HeightMap) -> Checked<Mesh> {
    let columns = *columns;
    let count = heights.len() as u32;
    let whole = columns >= 2 && count.is_multiple_of(columns) && count / columns >= 2;
    require(whole, format_args!("{count} heights in rows of {columns} are not two or more whole rows of two or more"))?;
    at_most(
        2 * (columns as usize - 1) * (count / columns - 1) as usize,
        TERRAIN_TRIANGLES_MAX,
        "triangles in one terrain",
    )?;
    size("spacing", *spacing)?;
    let point = |(at, &height): (u32, &f32)| {
        Vec3::new((at % columns) as f32 * spacing, height, (at / columns) as f32 * spacing)
    };
    let cells = (0..count - columns).filter(|at| at % columns != columns - 1);
    let triangles = cells.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]);
    Ok(((0..).zip(heights).map(point).collect(), triangles.collect()))
}

pub(super) fn terrain(terrain: &v1::Terrain) -> Checked<Feature> {
    let origin = checks::position(terrain.position.unwrap_or_default())?;
    let (points, triangles) = match &terrain.shape {
        Some(v1::terrain::Shape::Mesh(given)) => mesh(given)?,
        Some(v1::terrain::Shape::HeightMap(given)) => height_map(given)?,
        None => return refuse(Reason::InvalidValue, "a terrain needs a mesh or a height map".into()),
    };
    let points =
        points.into_iter().map(|point| Ok(origin + checks::offset("a vertex at", Some(point.into()))?.as_dvec3()));
    let (points, given) = (points.collect::<Checked<Vec<_>>>()?, &terrain.colors);
    let fitting = [0, 3, 3 * points.len()].contains(&given.len());
    require(fitting, format_args!("{} numbers of colors do not fit {} vertices", given.len(), points.len()))?;
    given.iter().try_for_each(|&channel| number("a colour", channel, 0.0..=1.0).map(drop))?;
    let colors = if given.is_empty() {
        vec![EARTH]
    } else {
        given.as_chunks().0.iter().copied().map(Vec3::from_array).collect()
    };
    Ok(Feature::Terrain(Arc::new(Terrain::new(points, triangles, colors, terrain.soft, terrain.hidden))))
}

pub(super) fn water(water: &v1::Water) -> Checked<Feature> {
    let centre = checks::position(water.position.unwrap_or_default())?;
    let color = water.color.map_or(SEA, Vec3::from);
    let half_size = DVec3::new(size("length", water.length)?, 0.0, size("width", water.width)?) / 2.0;
    color.to_array().into_iter().try_for_each(|channel| number("a colour", channel, 0.0..=1.0).map(drop))?;
    Ok(Feature::Water(Arc::new(Water { bounds: Bounds { centre, half_size }, color, hidden: water.hidden })))
}

pub(super) fn collider(collider: &v1::Collider) -> Checked<Feature> {
    let shape = match collider.shape {
        Some(v1::collider::Shape::Plane(_)) => Shape::Plane,
        Some(v1::collider::Shape::SphereRadius(radius)) => Shape::Sphere { radius: size("radius", radius)? },
        Some(v1::collider::Shape::BoxSize(given)) => Shape::Box { half_size: half_size("a box's size", Some(given))? },
        None => return refuse(Reason::InvalidValue, "a collider needs a shape: a plane, a sphere or a box".into()),
    };
    let position = checks::position(collider.position.unwrap_or_default())?;
    let rotation = checks::rotation_or_none(collider.rotation)?;
    Ok(Feature::Collider(Collider { position, rotation, shape }))
}

pub(super) fn interior(interior: &v1::Interior) -> Checked<Feature> {
    let centre = checks::position(interior.position.unwrap_or_default())?;
    Ok(Feature::Interior(Bounds { centre, half_size: half_size("an interior's size", interior.size)? }))
}

pub(super) fn level(&v1::Ground { height, soft }: &v1::Ground) -> Checked<Option<Level>> {
    let limit = limits::WORLD_METRES_MAX;
    let given = height.unwrap_or(0.0);
    require(given.abs() <= limit, format_args!("ground height {given:?} must be finite and within {limit:e} m"))?;
    Ok(height.map(|height| Level { height, soft, gives_way: false }))
}

pub(super) fn light(set: &v1::SetLight) -> Checked<Option<v1::Light>> {
    require(
        set.light.iter().all(is_sound_light),
        "a light needs colours from 0 to 1, and a finite direction that is not zero",
    )?;
    Ok(set.light)
}

pub(super) fn fog(fog: &v1::Fog) -> Checked<v1::Fog> {
    require(is_sound_fog(fog), "fog's end must be 0, or from its start to 1,000,000 m; and any colour from 0 to 1")
        .map(|()| *fog)
}

pub(super) fn weather(weather: &v1::Weather) -> Checked<v1::Weather> {
    number("rain", weather.rain, 0.0..=1.0).and(number("snow", weather.snow, 0.0..=1.0)).map(|_| *weather)
}

pub(super) fn time_of_day(time: &v1::TimeOfDay) -> Checked<v1::TimeOfDay> {
    require(
        (0.0..=1.0).contains(&time.fraction),
        format_args!("fraction is {}; it must be from 0 to 1", time.fraction),
    )?;
    let paced = time.day_seconds == 0.0 || (1.0..=1e9).contains(&time.day_seconds);
    require(paced, format_args!("day_seconds is {}; it must be 0, or from 1 to 1e9", time.day_seconds)).map(|()| *time)
}

pub(super) fn add_feature(world: &mut World, sender: &Sender, id: u64, feature: Feature) -> Checked {
    let key = (sender.clone(), id);
    let features = world.features();
    let old = features.get(&key);
    at_most(features.len() + usize::from(old.is_none()), FEATURES_MAX, "terrains, waters, colliders and interiors")?;
    let triangles = world.triangles() + feature.triangles() - old.map_or(0, Feature::triangles);
    at_most(triangles, STAGE_TRIANGLES_MAX, "triangles of terrain in the stage")?;
    world.edit(key, Some(feature));
    Ok(())
}

pub(super) fn remove_feature(world: &mut World, sender: &Sender, id: u64) -> Checked {
    let key = (sender.clone(), id);
    if !world.features().contains_key(&key) {
        return refuse(
            Reason::UnknownId,
            format!("no terrain, water, collider or interior of this sender has id {id}"),
        );
    }
    world.edit(key, None);
    Ok(())
}

/// Removes all of a sender's.
pub(super) fn remove_features(world: &mut World, sender: &Sender) {
    let keys: Vec<_> = world.features().keys().filter(|(owner, _)| owner == sender).cloned().collect();
    for key in keys {
        world.edit(key, None);
    }
}
