//! One tick of an animated rig: each node in turn ages its particles, bears new ones, and writes its blocks.

use std::collections::VecDeque;

use emberline_codec::{Birth, Contour, SUBTICKS, Sample, Span};
use emberline_effects::format::{Bond, Space};
use emberline_proto::Tick;
use glam::{Mat3, Vec3};

use super::brood::{Brood, Fate, Launch, Particle, Seat};
use super::frame::Frame;
use super::layout::STRIP_BITS;
use super::rule::Animation;
use crate::batch::Context;
use crate::math::derive_seed;
use crate::mount::Mount;
use crate::owners::{Instance, Life};
use crate::particles::{BirthPlace, EmitState, Site, Surroundings, Window};
use crate::pool::{POOLS_MAX, Pool, Pools};
use crate::program::{Drivers, Node, Tree};
use crate::rig::{Activity, Rig};
use crate::tracks::Samples;
use crate::{Counters, Engine, ExactParticle};

/// The longest segment. A parent keeps this much of its future, so a longer one would cost memory.
const HORIZON: u32 = 40;

/// One node of one rig, in one tick.
struct Turn<'a> {
    context: &'a Context<'a>,
    node: &'a Node,
    animation: &'a Animation,
    /// The rig's serial, and the node's place in its tree.
    names: (u64, usize),
    instance: &'a Instance,
    mount: &'a Mount,
    activity: Activity,
    tick: Tick,
    /// The instance has been stopped.
    stopped: bool,
    pools: &'a mut Pools,
    brood: &'a mut Brood,
    counters: &'a mut Counters,
    /// The seats of those that ended before their time, and the places of the newborn.
    cut: Vec<Seat>,
    born: Vec<usize>,
}

/// A node's parents, and their rule.
type Elders<'a> = Option<(&'a Brood, &'a Animation)>;

fn parent_of<'a>(particle: &Particle, elders: Elders<'a>) -> Option<(&'a Particle, &'a Animation)> {
    elders.and_then(|(brood, rule)| Some((brood.get(particle.parent)?, rule)))
}

fn tell_parent(elders: &mut Option<(&mut Brood, &Animation)>, particle: &Particle, news: impl FnOnce(&mut Particle)) {
    elders.as_mut().zip(particle.parent).and_then(|((brood, _), at)| brood.places[at].as_mut()).map(news);
}

pub(crate) fn run(context: &Context<'_>, tree: &Tree, rig: &mut Rig, counters: &mut Counters) {
    let (instance, samples) = (&context.instances[rig.instance], &mut Samples::default());
    for (at, node) in tree.nodes.iter().enumerate() {
        let (above, rest) = rig.nodes.split_at_mut(at);
        let (Some(animation), pools) = (node.animation.as_deref(), &mut rest[0]) else { continue };
        let parents = node.parent.and_then(|(parent, nth)| {
            Some((above[parent].brood.as_deref_mut()?, tree.nodes[parent].animation.as_deref()?, nth))
        });
        let is_idle = pools.list.is_empty() && pools.brood.is_none() && node.parent.is_some() && parents.is_none();
        if rig.activity != Activity::Frozen && !is_idle {
            let mut brood = pools.brood.take().unwrap_or_default();
            let mut turn = Turn {
                context,
                node,
                animation,
                names: (rig.serial, at),
                instance,
                mount: &rig.mount,
                activity: rig.activity,
                tick: Tick(context.tick.0 - rig.slept),
                stopped: instance.life != Life::Playing,
                pools,
                brood: &mut brood,
                counters,
                cut: Vec::new(),
                born: Vec::new(),
            };
            turn.begin();
            match parents {
                Some((parents, rule, nth)) => {
                    turn.age(Some((parents, rule)));
                    turn.emit_children(parents, rule, nth);
                    turn.write(Some((parents, rule)), samples);
                }
                None => {
                    turn.age(None);
                    if node.parent.is_none() && !rig.spent {
                        turn.emit_root(&mut rig.emitter, rig.ticks);
                        rig.spent = node.emit.is_spent(&rig.emitter, rig.ticks as f64 * context.tick_seconds);
                    }
                    turn.write(None, samples);
                }
            }
            pools.brood = Some(brood).filter(|brood| !brood.is_empty() || !pools.list.is_empty());
        }
        counters.sources += if node.coding.is_some() { pools.list.len() } else { 0 };
        counters.particles += pools.brood.as_ref().map_or(0, |brood| brood.living);
        rig.finished &= rig.spent && pools.brood.as_ref().is_none_or(|brood| brood.is_empty());
    }
}

impl Turn<'_> {
    fn begin(&mut self) {
        let Self { pools, brood, node, mount, instance, .. } = self;
        if pools.list.len() > 1 {
            let is_used =
                |id| brood.places.iter().flatten().any(|particle| particle.seat.is_some_and(|seat| seat.pool == id));
            pools.list.retain(|pool| is_used(pool.id));
            brood.pools.retain(|(id, ..)| pools.list.iter().any(|pool| pool.id == *id));
        }
        pools
            .list
            .iter_mut()
            .filter(|_| instance.changes.pose)
            .for_each(|pool| pool.follow_pose(node, mount, instance));
    }

    /// The frames that a particle must have before its children's turn.
    fn frames_kept(&self) -> usize {
        if self.node.children > 0 && matches!(self.context.engine, Engine::Tracks(_)) {
            HORIZON as usize + 1
        } else {
            1
        }
    }

    fn is_out_of_reach(&self, particle: &Particle) -> bool {
        let shown = particle.future.front().map(|frame| particle.shown(frame, self.node.space).position);
        shown.is_some_and(|position| !position.abs().cmplt(Vec3::splat(self.animation.reach)).all())
    }

    fn age(&mut self, mut elders: Option<(&mut Brood, &Animation)>) {
        let (animation, frames) = (self.animation, self.frames_kept());
        for at in 0..self.brood.places.len() {
            let Some(mut particle) = self.brood.places[at].take() else { continue };
            if particle.fate != Fate::Living && particle.children == 0 {
                tell_parent(&mut elders, &particle, |parent| parent.children -= 1);
                self.brood.remove(at);
                continue;
            }
            let parent = parent_of(&particle, elders.as_ref().map(|(brood, rule)| (&**brood, *rule)));
            particle.before = particle.future.pop_front().unwrap_or(particle.before);
            particle.age += SUBTICKS;
            particle.extend(animation, frames, parent);
            if particle.fate == Fate::Living {
                let is_orphan = parent.map_or(self.stopped, |(parent, _)| parent.fate != Fate::Living);
                let (is_over, is_lost) = (particle.age >= particle.nature.end, self.is_out_of_reach(&particle));
                let is_barren = !std::mem::take(&mut particle.is_fertile) && particle.living_children == 0;
                let ends = [
                    animation.ends_with_parent && is_orphan,
                    animation.is_endless && self.stopped,
                    animation.ends_with_children && is_barren,
                ];
                if is_over || is_lost || ends.contains(&true) {
                    self.counters.out_of_reach += u64::from(is_lost && !is_over);
                    (particle.fate, self.brood.living) = (Fate::Ending, self.brood.living - 1);
                    self.cut.extend(particle.seat.take().filter(|_| !is_over));
                    tell_parent(&mut elders, &particle, |parent| parent.living_children -= 1);
                }
            } else {
                particle.fate = Fate::Ended;
            }
            self.brood.places[at] = Some(particle);
        }
    }

    fn emit_root(&mut self, state: &mut EmitState, ticks: u64) {
        let seconds = self.context.tick_seconds;
        self.emit(
            state,
            Window { end: ticks as f64 * seconds, age: (ticks - 1) as f64 * seconds, seconds, metres: 0.0 },
            None,
        );
    }

    fn emit_children(&mut self, parents: &mut Brood, rule: &Animation, nth: usize) {
        let (seconds, emit) = (self.context.tick_seconds, &self.node.emit);
        for (at, parent) in parents.places.iter_mut().enumerate() {
            let Some(parent) = parent.as_mut().filter(|parent| parent.fate != Fate::Ended) else { continue };
            let (mut state, age) = (parent.emitters[nth], f64::from(parent.age / SUBTICKS) * seconds);
            // A stopped instance's endless emitters end, however deep they are.
            if !(self.stopped && emit.is_endless() && rule.is_endless) {
                let born = self.emit(
                    &mut state,
                    Window { end: age + seconds, age, seconds, metres: 0.0 },
                    Some((at, parent, rule)),
                );
                (parent.children, parent.living_children) = (parent.children + born, parent.living_children + born);
            }
            parent.is_fertile |= !emit.is_spent(&state, age + seconds);
            parent.emitters[nth] = state;
        }
    }

    /// Returns how many were born.
    fn emit(&mut self, state: &mut EmitState, window: Window, parent: Option<(usize, &Particle, &Animation)>) -> u32 {
        let Self { node, animation, instance, mount, context, .. } = *self;
        if self.activity == Activity::Hidden {
            node.emit.skip(state, window);
            return 0;
        }
        let releases = node.emit.release(
            state,
            window,
            &instance.parameters,
            node.emit.max_live.saturating_sub(self.brood.living),
        );
        let (first, before) = (state.born, self.brood.born);
        (state.born, self.counters.births_over_cap) =
            (first.wrapping_add(releases.count), self.counters.births_over_cap + u64::from(releases.over_cap));
        let is_doomed = animation.ends_with_parent && parent.is_some_and(|(_, parent, _)| parent.fate != Fate::Living);
        if self.activity == Activity::Unseen || is_doomed {
            return 0;
        }
        let around = Surroundings {
            scenery: &context.world.scenery,
            site: Site { origin: mount.now.position, scale: instance.scale },
        };
        let place = BirthPlace {
            position: node.offset,
            axes: node.axes,
            velocity: Vec3::ZERO,
            movement: Vec3::ZERO,
            tint: Vec3::ONE,
            around,
        };
        for nth in 0..releases.count {
            let (index, back) = (first.wrapping_add(nth), releases.seconds_ago(nth) / node.tick_seconds);
            let (seed, back) =
                (derive_seed(state.seed, index.into()), if animation.inherit.between_ticks { back } else { 0.0 });
            let drivers = Drivers { parameters: &instance.parameters, time: releases.time };
            let mut newborn = node.birth.bear(seed, index, &place, drivers);
            node.birth.share_life(&mut newborn, state.seed, drivers);
            let within = parent.map_or(Frame::ROOT, |(_, parent, rule)| {
                let now = parent.future.front().unwrap_or(&parent.before);
                rule.outlining.passed_on(now, rule.reading(&parent.nature, parent.age))
            });
            let bonds = [animation.inherit.position, animation.inherit.rotation, animation.inherit.scale];
            let freezes = parent.filter(|_| bonds.contains(&Bond::Birth));
            let at_birth = freezes.map_or(within, |(_, parent, _)| within.back_towards(&parent.before, back));
            let own_launch =
                Launch { position: mount.now.position - (mount.step() * back).as_dvec3(), axes: mount.axes(back) };
            let stays = |(.., rule): &(usize, &Particle, &Animation)| {
                rule.space != Space::Local && animation.inherit.position != Bond::Never
            };
            let launch = parent.filter(stays).map_or(own_launch, |(_, parent, _)| parent.launch);
            let facing = node.axes * if animation.aligned { node.birth.facing(seed, index) } else { Mat3::IDENTITY };
            let mut particle = Particle {
                nature: animation.nature(&newborn, facing, [seed, state.seed], at_birth, launch.axes.transpose()),
                age: 0,
                fate: Fate::Living,
                future: VecDeque::new(),
                before: within,
                drift: Default::default(),
                within,
                parent: parent.map(|(at, ..)| at),
                children: 0,
                living_children: 0,
                emitters: (0..node.children).map(|child| EmitState::new(derive_seed(seed, child as u64))).collect(),
                is_fertile: false,
                serial: self.brood.born,
                strip: parent.map_or(0, |(_, parent, _)| parent.serial),
                launch,
                seat: None,
            };
            particle.extend(animation, self.frames_kept(), parent.map(|(_, parent, rule)| (parent, rule)));
            particle.before = Frame { step: Vec3::ZERO, ..particle.future[0] };
            self.admit(particle);
        }
        self.brood.born.wrapping_sub(before)
    }

    /// Gives a newborn a seat in a pool that is near enough for `f32`, if its node is drawn.
    fn admit(&mut self, mut particle: Particle) {
        let Self { node, instance, mount, context, .. } = *self;
        let (near, place) = (f64::from(self.animation.reach * instance.scale) / 4.0, particle.launch.position);
        let mut found =
            self.pools.list.iter().rposition(|pool| node.space != Space::World || pool.origin.distance(place) < near);
        if node.coding.is_some() && found.is_none() && self.pools.list.len() < POOLS_MAX {
            let id = self.pools.next_id(self.names.0, self.names.1);
            // Its clock is advanced with the others', before the tick is written.
            self.pools.list.push(Pool::new(
                id,
                place,
                (node, mount, instance),
                context.world,
                context.engine,
                Tick(self.tick.0 - 1),
            ));
            self.brood.pools.push((id, 0, Vec::new()));
            found = Some(self.pools.list.len() - 1);
        }
        particle.seat = found.map(|at| {
            let (pool, births, _) = self.brood.pools[at];
            let shift = if node.space == Space::World {
                (place - self.pools.list[at].origin).as_vec3() / instance.scale
            } else {
                Vec3::ZERO
            };
            Seat { pool, index: births, slot: None, shift, span: HORIZON }
        });
        if node.coding.is_some() && found.is_none() {
            self.counters.births_over_cap += 1;
        } else if self.is_out_of_reach(&particle) {
            self.counters.out_of_reach += 1;
        } else {
            found.into_iter().for_each(|at| self.brood.pools[at].1 = self.brood.pools[at].1.wrapping_add(1));
            (self.brood.born, self.brood.living) = (self.brood.born.wrapping_add(1), self.brood.living + 1);
            self.counters.births += 1;
            self.born.push(self.brood.insert(particle));
        }
    }

    fn write(&mut self, elders: Elders<'_>, samples: &mut Samples) {
        let Self { animation, node, brood: Brood { places, pools: seating, .. }, counters, .. } = self;
        let Some(layout) = &animation.layout else { return };
        for (pool, (id, _, seated)) in self.pools.list.iter_mut().zip(seating) {
            let (Some(tracked), mut due) = (&mut pool.tracked, Vec::new()) else { continue };
            tracked.source.advance(&mut due);
            let mut ended: Vec<_> =
                self.cut.iter().filter(|seat| seat.pool == *id).filter_map(|seat| seat.slot).collect();
            ended.sort_unstable();
            let cuts: Vec<_> = ended.iter().copied().filter(|slot| due.binary_search(slot).is_err()).collect();
            cuts.iter().for_each(|&slot| tracked.source.cut(slot as usize));
            due.extend(&cuts);
            due.sort_unstable();
            let is_here = |at: &&usize| {
                places[**at].as_ref().and_then(|particle| particle.seat).is_some_and(|seat| seat.pool == *id)
            };
            let born: Vec<_> = self.born.iter().filter(is_here).copied().collect();
            // Fits a particle's next segments. A renewal's start at the tick before.
            let fit = |particle: &mut Particle, samples: &mut Samples, renews: bool| {
                let left = (particle.nature.end - particle.age - 1) / SUBTICKS + u32::from(renews);
                let ticks = left.min(particle.seat.map_or(HORIZON, |seat| 2 * seat.span + 4)).min(HORIZON);
                let frames = if animation.is_still { 1 } else { (ticks + u32::from(!renews)) as usize };
                particle.extend(animation, frames, parent_of(particle, elders));
                for (frame, ahead) in particle.future.iter().take(frames).zip(0..) {
                    let reading = animation.reading(&particle.nature, particle.age + ahead * SUBTICKS);
                    samples.push(
                        &layout.gauges,
                        layout.values(&animation.outlining, &particle.shown(frame, node.space), reading),
                    );
                }
                let span = samples.fit();
                particle.seat.iter_mut().for_each(|seat| seat.span = span);
                if animation.is_still && left > 0 { Span::Hold } else { Span::Ticks(span) }
            };
            tracked.write_with((due.len(), &cuts, born.len()), HORIZON, |block| {
                for slot in &due {
                    samples.begin(&layout.gauges, Some(block.source().segments(*slot as usize)));
                    match places[seated[*slot as usize]].as_mut().filter(|_| ended.binary_search(slot).is_err()) {
                        Some(particle) => {
                            block.renew(*slot as usize, fit(particle, samples, true), |track| samples.segments[track])
                        }
                        None => block.renew(*slot as usize, Span::Ticks(0), |_| Default::default()),
                    }
                }
                for &at in &born {
                    let Some(particle) = &mut places[at] else { continue };
                    samples.begin(&layout.gauges, None);
                    let (span, strip) = (fit(particle, samples, false), [particle.strip % (1 << STRIP_BITS)]);
                    let birth = Birth {
                        phase: 0,
                        life: particle.nature.end,
                        attributes: &strip[..usize::from(layout.has_strips)],
                    };
                    let slot = block.birth(birth, span, |track| samples.segments[track]);
                    particle.seat.iter_mut().for_each(|seat| seat.slot = Some(slot as u32));
                    seated.resize(seated.len().max(slot + 1), 0);
                    seated[slot] = at;
                }
            });
            counters.segments += (due.len() + born.len()) as u64;
            counters.segments_cut += cuts.len() as u64;
            counters.block_bytes += tracked.block.as_ref().map_or(0, |block| block.len() as u64);
        }
    }
}

/// Every drawn particle of an animated node, unquantised.
pub(crate) fn exact<'a>(
    node: &'a Node,
    pools: &'a Pools,
    mount: &'a Mount,
    instance: &'a Instance,
) -> impl Iterator<Item = ExactParticle> + 'a {
    pools.brood.iter().flat_map(|brood| brood.places.iter().flatten()).filter_map(move |particle| {
        let (seat, animation, coding) = (particle.seat?, node.animation.as_ref()?, node.coding.as_ref()?);
        let (frame, reading) =
            (particle.shown(particle.future.front()?, node.space), animation.reading(&particle.nature, particle.age));
        let values: Vec<_> = animation.layout.as_ref()?.values(&animation.outlining, &frame, reading).collect();
        let sample = coding.look.evaluate(reading.age, 0.0, |track| values[track], |_| 0.0);
        let (origin, color) = (
            pools.list.iter().find(|pool| pool.id == seat.pool)?.origin,
            sample.color.with_w(sample.color.w * instance.shown.opacity),
        );
        Some(ExactParticle {
            source: seat.pool,
            position: mount.now.to_world(node.space, origin, instance.scale, sample.position),
            velocity: mount.now.turn(node.space, frame.step * (instance.scale / node.tick_seconds)),
            tail: Vec3::ZERO,
            sample: Sample { index: seat.index, scale: sample.scale * instance.scale, color, ..sample },
            contour: coding.look.outline.as_ref().map(|outline| Contour::of(outline, |track| values[track])),
            tolerance: coding.tolerance,
        })
    })
}
