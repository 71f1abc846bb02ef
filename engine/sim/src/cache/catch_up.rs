//! Simulates one part of a play up to the present, so that it can go on live with the very particles that it showed.
//!
//! A finite part starts from its first tick. Of an endless one only the last few seconds can still be alive, so its
//! root's rule is run alone up to there.

use emberline_proto::Tick;

use super::circumstances::{Circumstances, Path};
use super::lap::{Lap, skip_births};
use super::playing::PlayingVariant;
use crate::input::Options;
use crate::particles::{EmitterInstance, Purpose, Solo, Start, Tree};
use crate::scene::{Changes, Instance, Life};

/// What a play has been through.
pub(super) struct History<'a> {
    pub(super) playing: &'a PlayingVariant,
    pub(super) path: &'a Path,
    /// The circumstances at the tick before the present. All but the pose have held throughout the play.
    pub(super) circumstances: &'a Circumstances,
}

impl History<'_> {
    /// Returns the first tick that the particles which are alive at `present` depend on.
    pub(super) fn first_needed_tick(playing: &PlayingVariant, present: Tick) -> Tick {
        match playing.cached.lap {
            Some(_) => playing.tick_at(playing.age(present).saturating_sub(playing.span_ticks())),
            None => playing.first_tick,
        }
    }

    /// Returns the emitter instances of one of the play's trees, as they are after the tick before `present`.
    pub(super) fn catch_up(
        &self,
        tree: &Tree,
        instance: &Instance,
        start: Start,
        present: Tick,
        options: &Options,
    ) -> Vec<EmitterInstance> {
        let playing = self.playing;
        let first_tick = Self::first_needed_tick(playing, present);
        let situation = self.circumstances.situation();
        // A prewarm happens where the instance is in its first tick.
        let is_warmed = playing.is_warmed_for(first_tick);
        let waypoint = self.path.at(if is_warmed { first_tick } else { Tick(first_tick.0 - 1) });

        let mut stand_in = instance.stand_in();
        stand_in.position = waypoint.position;
        stand_in.rotation = waypoint.rotation;
        stand_in.root_motion = self.circumstances.root_motion;
        stand_in.parameters = situation.parameters.to_vec();
        let mut solo = Solo::new(stand_in, situation.wind, options.rate, options.engine, Purpose::Live);
        let mut emitters = solo.start(tree, start);
        if playing.is_warmed_for(present) {
            // Nothing has been shown, so they can warm themselves in the circumstances that now hold.
            return emitters;
        }
        for emitter in &mut emitters {
            emitter.add_rest(first_tick.0 - playing.first_tick.0, options.rate);
        }

        let lap = playing.cached.lap.as_ref();
        if let Some(lap) = lap {
            if is_warmed {
                self.warm(lap, tree, &solo, &mut emitters, present, options);
            }
            self.enter_lap(lap, tree, &mut emitters, playing.age(first_tick), options);
        }
        for tick in (first_tick.0..present.0).map(Tick) {
            if let Some(lap) = lap.filter(|lap| playing.age(tick).is_multiple_of(lap.ticks.into())) {
                self.enter_lap(lap, tree, &mut emitters, playing.age(tick), options);
            }
            self.pose_at(tick, solo.instance_mut());
            solo.step(tree, &mut emitters, tick);
        }
        emitters
    }

    /// Runs as much of the play's prewarm as the particles that are alive at `present` depend on.
    fn warm(
        &self,
        lap: &Lap,
        tree: &Tree,
        solo: &Solo,
        emitters: &mut [EmitterInstance],
        present: Tick,
        options: &Options,
    ) {
        let playing = self.playing;
        let first_needed_age = playing.age(present).saturating_sub(playing.span_ticks());
        let mut age = first_needed_age.max(playing.phase - playing.warm_ticks);
        while age < playing.phase {
            let end = (age + 1).next_multiple_of(lap.ticks.into()).min(playing.phase);
            self.enter_lap(lap, tree, emitters, age, options);
            solo.warm(tree, emitters, playing.first_tick, end - age);
            age = end;
        }
    }

    /// Gives each root the state that it has in its lap just before the play is of an age.
    fn enter_lap(&self, lap: &Lap, tree: &Tree, emitters: &mut [EmitterInstance], age: u64, options: &Options) {
        let ticks_run = lap.intro_ticks + age % u64::from(lap.ticks);
        for (emitter, mut root) in emitters.iter_mut().zip(lap.roots.iter().copied()) {
            skip_births(
                tree,
                &mut root,
                lap.intro_ticks..ticks_run,
                self.circumstances.situation().parameters,
                options.rate,
            );
            emitter.set_root(root, ticks_run);
        }
    }

    /// Makes a stand-in as the instance was at a tick.
    fn pose_at(&self, tick: Tick, stand_in: &mut Instance) {
        let waypoint = self.path.at(tick);
        let has_moved = waypoint.tick == tick;
        stand_in.position = waypoint.position;
        stand_in.rotation = waypoint.rotation;
        stand_in.changes = Changes { pose: has_moved, placed: has_moved, teleported: has_moved && waypoint.is_jump };

        let is_stopped = self.playing.controls.births_until.is_some_and(|until| self.playing.age(tick) >= until);
        stand_in.life = if is_stopped { Life::Stopped } else { Life::Playing };
    }
}
