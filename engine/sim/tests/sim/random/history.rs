//! Draws a random history of events: about instances, about owners, and about the world.
//!
//! Each kind of event is chosen by a whole number, so the width of its range is its share.

use emberline_proto::v1::*;
use glam::{DVec3, Quat};

use super::generator::{EFFECT_COUNT, Generator};

const INSTANCE_IDS: [u64; 4] = [1, 2, 3, 4];
const FEATURE_IDS: [u64; 5] = [1, 2, 3, 4, 5];

impl Generator {
    /// Returns the events before each of some ticks.
    pub fn history(&mut self, ticks: usize) -> Vec<Vec<Event>> {
        // This goes from a stage that is seldom disturbed to one that is on nearly every tick.
        let busyness = self.pick(&[0.02, 0.2, 0.9]);
        let centre = DVec3::new(self.pick(&[0.0, 0.0, 100_000.0]), 0.0, 0.0);
        let mut history = Vec::new();
        for tick in 0..ticks {
            let mut events = if tick == 0 { self.opening_events(centre) } else { Vec::new() };
            if self.chance(busyness * 0.3) {
                events.push(self.world_event(centre));
            }
            if self.chance(busyness * 0.3 + 0.03) {
                events.push(self.owner_event(centre));
            }
            while self.chance(busyness * 0.8) {
                events.push(self.common_event(centre));
            }
            history.push(events);
        }
        history
    }

    fn opening_events(&mut self, centre: DVec3) -> Vec<Event> {
        let mut events = Vec::new();
        for id in INSTANCE_IDS {
            events.push(self.spawn(id, centre));
        }
        for _ in 0..4 {
            events.push(self.world_event(centre));
        }
        events
    }

    fn rotation(&mut self) -> Option<Rotation> {
        self.chance(0.5).then(|| Quat::from_scaled_axis(self.vector(3.0)).into())
    }

    /// Draws a place for an instance, above the ground.
    fn instance_position(&mut self, centre: DVec3) -> DVec3 {
        centre + self.vector(3.0).abs().as_dvec3()
    }

    /// Draws a place among the instances.
    fn near(&mut self, centre: DVec3) -> Option<Position> {
        let offset = self.vector(3.0).as_dvec3() * DVec3::new(1.0, 0.4, 1.0);
        Some((centre + offset + DVec3::new(1.0, 0.0, 1.0)).into())
    }

    fn spawn(&mut self, id: u64, centre: DVec3) -> Event {
        let effect = self.index_below(EFFECT_COUNT).to_string();
        let position = self.instance_position(centre);
        let scale = self.chance(0.4).then(|| self.within(0.2, 5.0));
        let rotation = self.rotation();
        Spawn { scale, rotation, ..Spawn::new(id, &effect, position) }.into()
    }

    /// Draws one of the events that a game sends most.
    fn common_event(&mut self, centre: DVec3) -> Event {
        let id = self.pick(&INSTANCE_IDS);
        match self.within(0.0, 100.0) as u32 {
            0..4 => self.spawn(id, centre),
            4..6 => Stop { id }.into(),
            6 => Kill { id }.into(),
            7..10 => {
                let far_away = centre + self.vector(3000.0).with_y(1.0).as_dvec3();
                Move { teleport: true, ..Move::to(id, far_away) }.into()
            }
            10..45 => {
                let velocity = self.chance(0.5).then(|| self.vector(8.0).into());
                let rotation = self.rotation();
                let position = self.chance(0.4).then(|| self.instance_position(centre).into());
                Move { id, position, rotation, velocity, teleport: self.chance(0.7) }.into()
            }
            45..56 => {
                let name = self.pick(&["power", "opacity", "density"]).into();
                SetParameter { id, name, value: self.within(0.0, 1.0), color: None }.into()
            }
            56..60 => {
                let [red, green, blue, alpha] = [(); 4].map(|()| self.within(0.0, 1.0));
                SetTint { id, tint: Some(Tint { red, green, blue, alpha }) }.into()
            }
            60..85 => {
                let strength = self.pick(&[0.01, 8.0]);
                Wind::new(self.vector(strength)).into()
            }
            _ => {
                let height = self.chance(0.9).then(|| self.within(-1.0, 1.0).into());
                Ground { height, soft: true }.into()
            }
        }
    }

    fn world_event(&mut self, centre: DVec3) -> Event {
        let id = self.pick(&FEATURE_IDS);
        let position = self.near(centre);
        match self.within(0.0, 20.0) as u32 {
            0..5 => self.terrain(id, centre).into(),
            5..11 => self.sphere_or_box(id, centre).into(),
            11 => {
                let shape = Some(collider::Shape::Plane(collider::Plane {}));
                Collider { id, position, rotation: self.rotation(), shape }.into()
            }
            12..15 => {
                let position = self.near(centre + DVec3::Y * 1.5);
                Water { id, position, length: 9.0, width: 7.0, ..Water::default() }.into()
            }
            15 => Remove { id }.into(),
            16 | 17 => {
                let rain = self.within(0.0, 0.6);
                let snow = self.within(0.0, 0.6);
                Weather { rain, snow, ..Weather::default() }.into()
            }
            18 => TimeOfDay { fraction: self.within(0.0, 1.0).into(), day_seconds: 20.0 }.into(),
            _ => Ground { height: Some(0.0), soft: true }.into(),
        }
    }

    fn terrain(&mut self, id: u64, centre: DVec3) -> Terrain {
        let heights = (0..6 * 6).map(|_| self.within(-0.6, 0.6)).collect();
        let spacing = self.within(0.5, 3.0);
        let position = self.near(centre - DVec3::new(4.0, 0.0, 4.0));
        let shape = Some(terrain::Shape::HeightMap(HeightMap { columns: 6, spacing, heights }));
        Terrain { id, position, shape, soft: true, ..Terrain::default() }
    }

    fn sphere_or_box(&mut self, id: u64, centre: DVec3) -> Collider {
        let sphere = collider::Shape::SphereRadius(self.within(0.2, 2.0));
        let cuboid = collider::Shape::BoxSize((self.vector(3.0).abs() + 0.01).into());
        let shape = Some(self.pick(&[sphere, cuboid]));
        // Some are too far off to disturb anything.
        let distance = self.pick(&[0.0, 0.0, 12.0]);
        let position = self.near(centre + DVec3::X * distance);
        Collider { id, position, rotation: self.rotation(), shape }
    }

    fn owner_event(&mut self, centre: DVec3) -> Event {
        let id = self.pick(&INSTANCE_IDS);
        let other_id = self.pick(&INSTANCE_IDS);
        match self.within(0.0, 25.0) as u32 {
            0..3 => {
                let to = Some(Socket::new(other_id, self.pick(&["", "hand"])));
                Attach { id, to, position: Some(self.vector(1.0).into()), rotation: self.rotation() }.into()
            }
            3 => Detach { id }.into(),
            4..7 => self.owner(id, centre).into(),
            7 => Play { id, script: "0:main".into() }.into(),
            8 => Trigger { id, kind: "hit".into(), intensity: self.within(0.0, 1.0) }.into(),
            9 => Aim { id, targets: vec![Target::on(other_id, ""), Target::at(centre)] }.into(),
            10 | 11 => Footfall { id, position: None, right: self.chance(0.5) }.into(),
            12..15 => self.batch(id).into(),
            15 => Rules { sleep_out_of_view: Some(self.chance(0.6)), sky_scripts: Some(self.chance(0.6)) }.into(),
            16 | 17 => {
                let url = self.pick(&["mage-red", "mage-red", "shard", ""]).into();
                Model { id, url, scale: Some(self.within(0.2, 3.0)), ..Model::default() }.into()
            }
            18 | 19 => self.clip(id).into(),
            20 => self.sky_object(id + 10).into(),
            _ => {
                let distance = self.pick(&[0.0, 0.0, 30.0, 150.0]);
                let eye = self.near(centre + DVec3::Z * distance);
                Watchers { watchers: vec![watchers::Watcher { eye, range_scale: 1.0, layers: 0 }] }.into()
            }
        }
    }

    fn owner(&mut self, id: u64, centre: DVec3) -> Owner {
        let hand = Part { name: "hand".into(), position: Some(self.vector(1.0).into()), rotation: self.rotation() };
        let position = self.near(centre);
        let hidden = Some(self.chance(0.25));
        Owner { id, position, parts: vec![hand], hidden, ..Owner::default() }
    }

    fn batch(&mut self, id: u64) -> Batch {
        let triangle_count = self.pick(&[0, 1, 1, 3]);
        let positions = (0..9 * triangle_count).map(|_| self.within(-3.0, 3.0)).collect();
        Batch { id, positions, colors: vec![self.within(0.0, 1.0); 4], ..Batch::default() }
    }

    fn clip(&mut self, id: u64) -> Animate {
        let speed = Some(self.within(-3.0, 3.0));
        let fade = self.pick(&[0.0, 0.3]);
        let once = self.chance(0.3);
        let clip = self.pick(&["walk", "cast", ""]);
        Animate { speed, fade, once, ..Animate::new(id, clip) }
    }

    fn sky_object(&mut self, id: u64) -> SkyObject {
        SkyObject {
            id,
            url: "moon".into(),
            script: "0:main".into(),
            begin: self.within(0.0, 1.0),
            end: self.within(0.0, 1.0),
            start_angle: self.within(0.0, 1.0),
            distance: 50.0,
            ..SkyObject::default()
        }
    }
}
