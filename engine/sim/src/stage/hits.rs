//! Tells game servers what their particles have hit.

use emberline_proto::v1::{self, feedback::Kind, hit::Surface};

use crate::feedback::Feedback;
use crate::particles::Hit;
use crate::scene::Instances;
use crate::world::{Feature, Scenery};

/// `scenery` is the one that the hits were found in.
pub(super) fn tell(hits: Vec<Hit>, instances: &Instances, scenery: &Scenery, feedback: &mut Feedback) {
    for Hit { instance, emitter, impact } in hits {
        let instance = &instances[instance];
        let met = impact.feature.map(|index| scenery.feature(index));
        let surface = match met {
            Some((_, Feature::Terrain(_))) => Surface::Terrain,
            Some((_, Feature::Solid(_))) => Surface::Model,
            Some(_) => Surface::Collider,
            None => Surface::Unspecified,
        };
        // An id means nothing to another sender.
        let own_key = met.map(|(key, _)| key).filter(|key| key.sender == instance.sender);
        let hit = v1::Hit {
            id: instance.owner_id,
            effect: instance.effect.name().into(),
            emitter,
            position: Some(impact.point.into()),
            normal: Some(impact.normal.into()),
            speed: impact.speed,
            surface: surface.into(),
            surface_id: own_key.map_or(0, |key| key.id),
        };
        feedback.tell(&instance.sender, Kind::Hit(hit));
    }
}
