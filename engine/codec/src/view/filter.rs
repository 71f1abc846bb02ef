//! Who may see a source, and what a view asks to see.

use emberline_proto::v1::{self, sky_object::Flag};
use glam::DVec3;

use crate::{Bounds, Frustum, Published, is_sound_fog, is_sound_light};

/// A listed source stays until it is this many times its range away, so that one on the edge is not sent again and again.
pub(crate) const RANGE_HYSTERESIS: f64 = 1.1;

/// Why a source is not in a view's list. The later ones are nearer to being in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    /// It has nothing to draw.
    Empty,
    /// The view has no camera.
    NoCamera,
    /// The view lacks its layer.
    Layer,
    /// The eye is beyond its range.
    Range,
    /// It is a sky object that the view's fog hides, or weather while the eye is indoors.
    Covered,
    /// The camera faces elsewhere.
    Frustum,
    /// The view's link has no room for its blocks.
    Shed,
    /// Its keyframe has yet to be sent.
    Waiting,
}

/// Which views may get a source or a cue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audience {
    /// Every view sees layer 0.
    pub layer: u32,
    /// From its anchor to the eye, in metres. It may be infinite.
    pub range: f32,
    /// Neither the frustum nor the range applies.
    pub always_in_view: bool,
    /// The flags of the sky object that it belongs to. Its positions are then relative to the eye.
    pub sky: Option<u32>,
    /// A view on a thin link keeps the highest.
    pub priority: i32,
}

impl Audience {
    /// Any view that faces it, from any distance.
    pub const PUBLIC: Self = Self { layer: 0, range: f32::INFINITY, always_in_view: false, sky: None, priority: 0 };

    /// Whether it belongs to a sky object with this flag.
    pub fn has(&self, flag: Flag) -> bool {
        self.sky.is_some_and(|flags| flags & flag as u32 != 0)
    }

    /// Whether something at `place` is within a watcher's layers and range.
    pub fn includes(&self, watcher: &v1::watchers::Watcher, place: DVec3) -> bool {
        self.judge(watcher, place).is_ok()
    }

    /// The same, with the reason.
    pub fn judge(&self, watcher: &v1::watchers::Watcher, place: DVec3) -> Result<(), Unseen> {
        let near = |eye: v1::Position| place.distance(eye.into()) <= f64::from(self.range) * watcher.range_scale;
        ((watcher.layers | 1) >> self.layer & 1 == 1).then_some(()).ok_or(Unseen::Layer)?;
        (self.always_in_view || watcher.eye.is_none_or(near)).then_some(()).ok_or(Unseen::Range)
    }
}

/// What a view asks to see. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewFilter {
    /// `None` for a view with no camera that does not ask for everything.
    watcher: Option<v1::watchers::Watcher>,
    frustum: Option<Frustum>,
    light: Option<v1::Light>,
    fog: Option<v1::Fog>,
}

impl ViewFilter {
    /// Checks a view's settings. The error names the part that has a number out of its range.
    pub fn new(view: &v1::SetView) -> Result<Self, &'static str> {
        let frustum = view.camera.map(|camera| Frustum::new(&camera).ok_or("camera")).transpose()?;
        let frustum = frustum.filter(|_| !view.everything);
        view.light.iter().all(is_sound_light).then_some(()).ok_or("light")?;
        view.fog.iter().all(is_sound_fog).then_some(()).ok_or("fog")?;
        let range_scale =
            if view.range_scale > 0.0 && view.range_scale.is_finite() { view.range_scale.into() } else { 1.0 };
        let watcher = v1::watchers::Watcher { eye: frustum.map(|f| f.eye().into()), range_scale, layers: view.layers };
        let watcher = (view.everything || frustum.is_some()).then_some(watcher);
        Ok(Self { watcher, frustum, light: view.light, fog: view.fog })
    }

    /// Every source of every layer.
    pub fn everything() -> Self {
        Self {
            watcher: Some(v1::watchers::Watcher { eye: None, range_scale: 1.0, layers: u64::MAX }),
            ..Self::default()
        }
    }

    /// The view as a stage that sleeps out of view takes it; `None` if it sees nothing.
    pub fn watcher(&self) -> Option<v1::watchers::Watcher> {
        self.watcher
    }

    /// The frustum, if the view is culled by one.
    pub fn frustum(&self) -> Option<&Frustum> {
        self.frustum.as_ref()
    }

    pub(crate) fn hears(&self, audience: &Audience, cue: &v1::Cue) -> bool {
        self.watcher.is_some_and(|watcher| audience.includes(&watcher, cue.position.unwrap_or_default().into()))
    }

    pub(crate) fn is_inside(&self, interiors: &[Bounds]) -> bool {
        self.frustum.is_some_and(|frustum| interiors.iter().any(|room| room.touches(&Bounds::point(frustum.eye()))))
    }

    /// Whether a source belongs in the view's list, given whether it is `listed` now.
    #[inline]
    pub(crate) fn judge(&self, published: &Published<'_>, listed: bool, is_inside: bool) -> Result<(), Unseen> {
        let mut watcher = self.watcher.ok_or(Unseen::NoCamera)?;
        watcher.range_scale *= if listed { RANGE_HYSTERESIS } else { 1.0 };
        let audience = &published.source.header().audience;
        audience.judge(&watcher, published.anchor)?;
        if (audience.has(Flag::HiddenInFog) && self.fog.is_some_and(|fog| fog.end > 0.0))
            || (is_inside && published.source.look().precipitation.is_some())
        {
            return Err(Unseen::Covered);
        }
        // An empty source costs nothing to keep, and would cost a keyframe to bring back.
        let bounds = published.bounds.or(listed.then(|| Bounds::point(published.anchor))).ok_or(Unseen::Empty)?;
        let is_framed = audience.always_in_view || self.frustum.is_none_or(|frustum| frustum.admits(&bounds, listed));
        is_framed.then_some(()).ok_or(Unseen::Frustum)
    }

    /// A stage's environment with the view's overrides.
    pub(crate) fn environment(&self, stage: &v1::Environment) -> v1::Environment {
        let horizon = stage.sky.and_then(|sky| sky.horizon);
        let fog =
            self.fog.map_or(stage.fog, |fog| (fog.end > 0.0).then(|| v1::Fog { color: fog.color.or(horizon), ..fog }));
        v1::Environment { light: self.light.or(stage.light), fog, ..*stage }
    }
}
