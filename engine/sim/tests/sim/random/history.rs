//! The parts of a random case that are not plain particles: the other families, scripts, owners and the world.

use emberline_proto::v1::*;
use glam::DVec3;

use super::{Dice, EFFECTS};

const FORMULAS: [&str; 12] = [
    "still",
    "local_velocity",
    "arc",
    "spinning_arc",
    "swarm",
    "explode",
    "implode",
    "local_arc",
    "local_spinning_arc",
    "world_arc",
    "world_spinning_arc",
    "world_velocity",
];

impl Dice {
    /// Keys of the file's root, which must precede its tables.
    pub(super) fn root_keys(&mut self) -> String {
        let lines = ["default_script = 'main'\n", "orphaned = 'free'\n", "range = <2:60>\n"]
            .map(|line| if self.chance(0.3) { line } else { "" });
        self.fill(&lines.concat())
    }

    pub(super) fn other_tables(&mut self) -> String {
        let (formula, space, kind) =
            (self.pick(&FORMULAS), self.pick(&["world", "anchored", "local"]), self.pick(&["ground", "ring"]));
        let vector = "{ vector = [<-4:4>, <-4:4>, <-4:4>], scale = [<-1:1>, 1.5] }";
        let closed_form = format!(
            "[[emitter]]\nspace = '{space}'\nemit.rate = <10:60>\nbirth = {{ life = <0.2:2>, size = [0.02, <0.03:0.4>] }}
            draw = {{ texture = 'solid', tail.time = <0:0.2> }}
            [emitter.closed_form]\ntype = '{formula}'\na = {vector}\nb = {vector}\nc = {vector}\noffset.length = [0, <0:2>]\nlife_spread = <0:1>\n"
        );
        let ramps = "scale = { start = <0:3>, end = <0:3>, spread = 0.5 }\nopacity = { start = <0:1>, end = <0:1>, spread = 0.3 }\n";
        let closed_form = closed_form + if self.chance(0.5) { ramps } else { "" };
        let decal = format!(
            "[[decal]]\ntype = '{kind}'\nradius = <0.1:2>\nangle = [0, 6]\nlife = {}\n",
            self.pick(&["0", "<0.1:2>"])
        );
        let tables = [
            &closed_form,
            &decal,
            "[[decal]]\ntype = 'shadow'\ndraw.opacity.parameter = 'power'\n",
            "[[ribbon]]\nrate = <5:300>\nlife = <0.05:1>\nabove = { value = <0:1>, parameter = 'power' }\ngravity = <-2:2>\ndraw.size = [1, <0:3>]\n",
            "[[beam]]\ntargets = [[<-9:9>, 1, 0], [2, <0:5>, 3]]\nsegment = <0.2:3>\nstrands = 2\nlife = <0.2:2>\ndraw.tint = [[0, '#f00'], [1, '#0ff']]\n",
            "[footprints]\nstride = <0.05:0.5>\nlife = <0.2:3>\n",
            "[foam]\n",
            "[owner]\nparts.hand.position = [<-1:1>, 1, 0]\nreach = <0:5>\ntriggers.hit = [[0.5, 'main']]\n",
        ];
        let chosen: String = tables.into_iter().filter(|_| self.chance(0.45)).collect();
        let [first, second] = [(); 2].map(|()| self.within(0.0, EFFECTS as f32) as usize);
        let script = format!(
            "[scripts]\nmain = [
                {{ at = 0, sound = {{ name = 'pop', probability = 0.5 }} }},
                {{ at = <0.3:0.6>, create = {{ effect = '{first}', slot = 1, offset = [0, <0:1>, 0] }} }},
                {{ at = 0.6, transparency = {{ start = <0:1>, end = <0:0.5>, duration = <0:0.4> }} }},
                {{ at = <0.7:0.9>, blocking_create = {{ effect = '{second}', slot = 1, part = 'hand' }} }},
                {{ at = 0.9, scale = {{ end = <0.5:2>, duration = <0:0.4> }} }},
                {{ at = 0.9, spin = [0, <-3:3>, 0] }},
                {{ at = 1, {} = 1 }},
                {{ at = 1, call = {{ script = 'main', pause = <0:0.5> }} }},
            ]\n",
            self.pick(&["stop", "destroy"])
        );
        self.fill(&(chosen + &script))
    }

    fn near(&mut self, centre: DVec3) -> Option<Position> {
        Some((centre + self.vector(3.0).as_dvec3() * DVec3::new(1.0, 0.4, 1.0) + DVec3::new(1.0, 0.0, 1.0)).into())
    }

    pub(super) fn world_event(&mut self, centre: DVec3) -> Event {
        let (id, position) = (self.pick(&[1, 2, 3, 4, 5]), self.near(centre));
        match self.within(0.0, 20.0) as u32 {
            0..5 => {
                let heights = (0..36).map(|_| self.within(-0.6, 0.6)).collect();
                let shape =
                    Some(terrain::Shape::HeightMap(HeightMap { columns: 6, spacing: self.within(0.5, 3.0), heights }));
                Terrain {
                    id,
                    position: self.near(centre - DVec3::new(4.0, 0.0, 4.0)),
                    shape,
                    soft: true,
                    ..Terrain::default()
                }
                .into()
            }
            5..11 => {
                let shapes = [
                    collider::Shape::SphereRadius(self.within(0.2, 2.0)),
                    collider::Shape::BoxSize((self.vector(3.0).abs() + 0.01).into()),
                ];
                let (shape, far) = (Some(self.pick(&shapes)), self.pick(&[0.0, 0.0, 12.0]));
                Collider { id, position: self.near(centre + DVec3::X * far), rotation: self.rotation(), shape }.into()
            }
            11 => Collider {
                id,
                position,
                rotation: self.rotation(),
                shape: Some(collider::Shape::Plane(collider::Plane {})),
            }
            .into(),
            12..15 => {
                Water { id, position: self.near(centre + DVec3::Y * 1.5), length: 9.0, width: 7.0, ..Water::default() }
                    .into()
            }
            15 => Remove { id }.into(),
            16 | 17 => {
                Weather { rain: self.within(0.0, 0.6), snow: self.within(0.0, 0.6), ..Weather::default() }.into()
            }
            18 => TimeOfDay { fraction: self.within(0.0, 1.0).into(), day_seconds: 20.0 }.into(),
            _ => Ground { height: Some(0.0), soft: true }.into(),
        }
    }

    pub(super) fn owner_event(&mut self, centre: DVec3) -> Event {
        let (id, other) = (self.pick(&[1, 2, 3, 4]), self.pick(&[1, 2, 3, 4]));
        match self.within(0.0, 25.0) as u32 {
            0..3 => {
                let to = Some(Socket::new(other, self.pick(&["", "hand"])));
                Attach { id, to, position: Some(self.vector(1.0).into()), rotation: self.rotation() }.into()
            }
            3 => Detach { id }.into(),
            4..7 => {
                let hand =
                    Part { name: "hand".into(), position: Some(self.vector(1.0).into()), rotation: self.rotation() };
                Owner {
                    id,
                    position: self.near(centre),
                    parts: vec![hand],
                    hidden: Some(self.chance(0.25)),
                    ..Owner::default()
                }
                .into()
            }
            7 => Play { id, script: "0:main".into() }.into(),
            8 => Trigger { id, kind: "hit".into(), intensity: self.within(0.0, 1.0) }.into(),
            9 => Aim { id, targets: vec![Target::on(other, ""), Target::at(centre)] }.into(),
            10 | 11 => Footfall { id, position: None, right: self.chance(0.5) }.into(),
            12..15 => {
                let positions = (0..self.pick(&[0, 9, 9, 27])).map(|_| self.within(-3.0, 3.0)).collect();
                Batch { id, positions, colors: vec![self.within(0.0, 1.0); 4], ..Batch::default() }.into()
            }
            15 => Rules { sleep_out_of_view: Some(self.chance(0.6)), sky_scripts: Some(self.chance(0.6)) }.into(),
            16 | 17 => {
                let url = self.pick(&["mage-red", "mage-red", "shard", ""]).into();
                Model { id, url, scale: Some(self.within(0.2, 3.0)), ..Model::default() }.into()
            }
            18 | 19 => {
                let (speed, fade) = (Some(self.within(-3.0, 3.0)), self.pick(&[0.0, 0.3]));
                Animate { speed, fade, once: self.chance(0.3), ..Animate::new(id, self.pick(&["walk", "cast", ""])) }
                    .into()
            }
            20 => {
                let [begin, end, start_angle] = [(); 3].map(|()| self.within(0.0, 1.0));
                let (url, script) = ("moon".into(), "0:main".into());
                SkyObject { id: id + 10, url, script, begin, end, start_angle, distance: 50.0, ..SkyObject::default() }
                    .into()
            }
            _ => {
                let away = self.pick(&[0.0, 0.0, 30.0, 150.0]);
                let eye = self.near(centre + DVec3::Z * away);
                Watchers { watchers: vec![watchers::Watcher { eye, range_scale: 1.0, layers: 0 }] }.into()
            }
        }
    }
}
