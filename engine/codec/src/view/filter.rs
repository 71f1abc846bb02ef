//! What a view asks to see, and the test of each source against that.

use emberline_proto::v1::{self, sky_object::Flag, watchers::Watcher};

use super::environment::{is_valid_fog, is_valid_light};
use super::frustum::Frustum;
use super::snapshot::Summary;
use crate::math::Bounds;
use crate::source::{Audience, CullReason};

/// A listed source stays until it is this many times its range away, so that one on the edge is not sent again and
/// again.
pub(super) const RANGE_HYSTERESIS: f64 = 1.1;

/// What a view asks to see: its layers, range and camera, and its own light and fog. The default sees nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewFilter {
    /// The view's eye, layers and range. It is `None` for a view with no camera that does not ask for everything.
    watcher: Option<Watcher>,
    /// The camera's field of view. It is `None` for a view that has no camera, or asks for everything.
    frustum: Option<Frustum>,
    /// The light that replaces the stage's in this view.
    light: Option<v1::Light>,
    /// The fog that replaces the stage's in this view.
    fog: Option<v1::Fog>,
}

impl ViewFilter {
    /// Checks a view's settings. The error names the part that has a number out of its range.
    pub fn new(view: &v1::SetView) -> Result<Self, &'static str> {
        let camera_frustum = match &view.camera {
            Some(camera) => Some(Frustum::new(camera).ok_or("camera")?),
            None => None,
        };
        if !view.light.as_ref().is_none_or(is_valid_light) {
            return Err("light");
        }
        if !view.fog.as_ref().is_none_or(is_valid_fog) {
            return Err("fog");
        }

        let frustum = if view.everything { None } else { camera_frustum };
        let has_range_scale = view.range_scale > 0.0 && view.range_scale.is_finite();
        let range_scale = if has_range_scale { view.range_scale.into() } else { 1.0 };
        let eye = frustum.map(|frustum| frustum.eye().into());
        let sees_anything = view.everything || frustum.is_some();
        let watcher = sees_anything.then_some(Watcher { eye, range_scale, layers: view.layers });
        Ok(Self { watcher, frustum, light: view.light, fog: view.fog })
    }

    /// A filter that passes every source of every layer.
    pub fn everything() -> Self {
        let watcher = Watcher { eye: None, range_scale: 1.0, layers: u64::MAX };
        Self { watcher: Some(watcher), ..Self::default() }
    }

    /// The view's eye, layers and range, by which a stage decides what may sleep. It is `None` if the view sees
    /// nothing.
    pub fn watcher(&self) -> Option<Watcher> {
        self.watcher
    }

    /// The view's frustum, if it is culled by one.
    pub fn frustum(&self) -> Option<&Frustum> {
        self.frustum.as_ref()
    }

    /// Whether a cue is within the view's layers and range.
    pub(super) fn hears(&self, audience: &Audience, cue: &v1::Cue) -> bool {
        let position = cue.position.unwrap_or_default();
        self.watcher.is_some_and(|watcher| audience.includes(&watcher, position.into()))
    }

    /// Whether the view's eye is inside one of `interiors`.
    pub(super) fn is_indoors(&self, interiors: &[Bounds]) -> bool {
        let Some(frustum) = &self.frustum else { return false };
        let eye = Bounds::point(frustum.eye());
        interiors.iter().any(|interior| interior.touches(&eye))
    }

    /// Checks that a source belongs in the view's list, given whether it `is_listed` now, or says why it does not.
    #[inline]
    pub(super) fn judge(&self, summary: &Summary, is_listed: bool, is_indoors: bool) -> Result<(), CullReason> {
        let mut watcher = self.watcher.ok_or(CullReason::NoCamera)?;
        if is_listed {
            watcher.range_scale *= RANGE_HYSTERESIS;
        }
        let audience = &summary.audience;
        audience.judge(&watcher, summary.anchor)?;

        let is_hidden_by_fog = audience.has(Flag::HiddenInFog) && self.fog.is_some_and(|fog| fog.end > 0.0);
        let is_weather_indoors = is_indoors && summary.is_weather;
        if is_hidden_by_fog || is_weather_indoors {
            return Err(CullReason::Covered);
        }

        let bounds = match summary.bounds {
            Some(bounds) => bounds,
            // An empty source costs nothing to keep, and would cost a keyframe to bring back.
            None if is_listed => Bounds::point(summary.anchor),
            None => return Err(CullReason::Empty),
        };
        let is_in_view =
            audience.always_in_view || self.frustum.is_none_or(|frustum| frustum.admits(&bounds, is_listed));
        if is_in_view { Ok(()) } else { Err(CullReason::Frustum) }
    }

    /// A stage's environment, with the view's own light and fog in place of the stage's.
    pub(super) fn environment(&self, stage: &v1::Environment) -> v1::Environment {
        let fog = match self.fog {
            None => stage.fog,
            Some(fog) if fog.end > 0.0 => {
                let horizon_color = stage.sky.and_then(|sky| sky.horizon);
                Some(v1::Fog { color: fog.color.or(horizon_color), ..fog })
            }
            // A fog that ends at 0 asks for clear air.
            Some(_) => None,
        };
        v1::Environment { light: self.light.or(stage.light), fog, ..*stage }
    }
}
