//! The lights that a source gives at one moment: its one row's, or those of some of its particles.

use emberline_proto::limits;
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, Vec3, Vec4};

use super::palette::tinted;
use super::pose::Placement;
use super::sample::Moment;
use super::state::Source;
use crate::look::thinning_rank;

/// A light of an effect, which shines equally in all directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// The light's position in the world.
    pub position: DVec3,
    /// The light's gamma-encoded colour, from 0 to 1.
    pub color: Vec3,
    /// The linear light that it gives at 1 m. It falls with the square of the distance.
    pub strength: f32,
    /// The distance at which it has faded to nothing, in metres.
    pub range: f32,
    /// The game's id for the instance that it belongs to, or 0 for none.
    pub owner: u64,
}

/// A row or a particle that has a light.
struct Bearer {
    position: DVec3,
    life_fraction: f32,
    /// What multiplies the light's colour and its strength.
    color: Vec4,
}

impl Source {
    /// Adds the lights that the source gives at `moment`, under its `placement`.
    pub fn add_lights(&self, moment: Moment, placement: Placement, lights: &mut Vec<PointLight>) {
        let Some(curves) = self.look().light_curves() else { return };
        let of_particles = self.live_slots().filter_map(|slot| self.lit_particle(slot, moment, placement));
        let bearers = self.lit_row(moment, placement).into_iter().chain(of_particles.take(limits::SOURCE_LIGHTS_MAX));
        for Bearer { position, life_fraction, color } in bearers {
            // A larger instance lights a larger room just as brightly.
            let gain = color.w * placement.opacity * placement.scale * placement.scale;
            let light = PointLight {
                position,
                color: tinted(curves.color(life_fraction) * color.truncate(), self.instance_tint()),
                strength: curves.strength(life_fraction) * gain,
                range: curves.range(life_fraction) * placement.scale,
                owner: self.header.owner,
            };
            if light.strength.is_normal() && light.range.is_normal() && position.is_finite() {
                lights.push(light);
            }
        }
    }

    /// How far from its rows or its particles the source's lights may reach, in metres.
    pub fn light_reach(&self) -> f32 {
        self.look().light_curves().map_or(0.0, |curves| curves.range_max * self.header.scale)
    }

    fn lit_row(&self, moment: Moment, placement: Placement) -> Option<Bearer> {
        let vertices = self.look().vertices.filter(|vertices| vertices.form() == Form::Light)?;
        let rows = self.rows()?;
        let row = rows.iter().next()?;
        let offset = DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64) * vertices.step;
        let [_, uniforms] = rows.uniforms();
        let life_fraction = uniforms.life().map_or(0.0, |life| self.age_subticks(moment.ticks) / life) as f32;
        let position = placement.world(offset.as_vec3());
        (life_fraction < 1.0).then(|| Bearer { position, life_fraction, color: self.tint(moment) })
    }

    fn lit_particle(&self, slot: usize, moment: Moment, placement: Placement) -> Option<Bearer> {
        let light = self.look().light.as_ref()?;
        if thinning_rank(self.particle(slot).index) >= light.share {
            return None;
        }
        let sample = self.sample(slot, moment)?;
        Some(Bearer {
            position: self.placement_of(slot, placement).world(sample.position),
            life_fraction: self.life_fraction(slot, moment)?,
            color: if light.takes_color { sample.color } else { Vec4::ONE },
        })
    }
}
