//! Light and fog: which of each a draw gets, and the numbers that a shader needs for them.

use emberline_proto::v1::{Material, material};
use glam::Vec3;

use crate::Blend;

/// The light and fog of a scene, or of one draw that overrides them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Atmosphere {
    /// What [`Lighting::Scene`] draws are lit by.
    pub light: Light,
    /// `None` is clear air.
    pub fog: Option<SceneFog>,
}

/// One directional light and an ambient term, gamma-encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Reaches everything.
    pub ambient: Vec3,
    /// Reaches what faces the light.
    pub diffuse: Vec3,
    /// A unit vector.
    pub to_light: Vec3,
}

impl Default for Light {
    fn default() -> Self {
        Self { ambient: Vec3::ONE, diffuse: Vec3::ZERO, to_light: Vec3::Y }
    }
}

impl Light {
    /// What a lit colour is multiplied by. The normal is world up, so orbiting never changes brightness.
    pub fn factor(&self) -> Vec3 {
        (self.ambient + self.diffuse * self.to_light.y.max(0.0)).clamp(Vec3::ZERO, Vec3::ONE)
    }
}

/// Linear fog over planar view depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneFog {
    /// Gamma-encoded.
    pub color: Vec3,
    /// Nearer than this there is none.
    pub start: f32,
    /// Beyond this there is only fog.
    pub end: f32,
}

/// Whether the scene's light applies to a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lighting {
    /// Colour as authored, so that fire stays bright at night.
    #[default]
    None,
    /// Multiplied by [`Light::factor`].
    Scene,
    /// The producer has multiplied a local light in already. It draws exactly as `None` does.
    Committed,
}

impl Lighting {
    /// An emitter is lit unless it is flagged unlit or its blend filters the background, which is lit already.
    pub fn of_emitter(blend: Blend, unlit: bool) -> Self {
        if unlit || matches!(blend, Blend::Multiply | Blend::Mod2x) { Self::None } else { Self::Scene }
    }
}

/// The colour that distance fades a draw towards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fog {
    /// No fog.
    #[default]
    Off,
    /// The scene's colour.
    Scene,
    /// Black, over the scene's range.
    Black,
    /// White, over the scene's range.
    White,
    /// Mid-grey, over the scene's range.
    Grey,
    /// Mid-grey over a fixed range, with or without scene fog.
    Rain,
}

/// One policy's fog: `c = mix(color, c, sat((end − z) / max(end − start, 0.001)))`.
pub type FogRow = SceneFog;

impl Fog {
    /// Every policy, in the order of their slots.
    pub const ALL: [Self; 6] = [Self::Off, Self::Scene, Self::Black, Self::White, Self::Grey, Self::Rain];

    /// The policy that fades `blend` towards having no effect.
    pub fn of_blend(blend: Blend) -> Self {
        match blend {
            Blend::Add | Blend::Subtract | Blend::Minus => Self::Black,
            Blend::Multiply => Self::White,
            Blend::Mod2x => Self::Grey,
            Blend::Distort => Self::Off,
            Blend::Alpha | Blend::Opaque | Blend::AlphaKey => Self::Scene,
        }
    }

    /// A material's explicit policy, or else its blend's. A policy from a newer daemon means [`Fog::Scene`].
    pub fn of_material(material: &Material) -> Self {
        match material::Fog::try_from(material.fog) {
            Ok(material::Fog::Unspecified) => Self::of_blend(material.blend().into()),
            Ok(material::Fog::Off) => Self::Off,
            Ok(material::Fog::Black) => Self::Black,
            Ok(material::Fog::White) => Self::White,
            Ok(material::Fog::Grey) => Self::Grey,
            Ok(material::Fog::Rain) => Self::Rain,
            Ok(material::Fog::Scene) | Err(_) => Self::Scene,
        }
    }

    /// This policy's fog in `atmosphere`, if it is active.
    ///
    /// Scene fog ends no later than a non-zero `far_limit`, so that fogged effects never pop.
    pub fn row(self, atmosphere: &Atmosphere, far_limit: f32) -> Option<FogRow> {
        const GREY: Vec3 = Vec3::splat(128.0 / 255.0);
        let scene = atmosphere.fog.map(|fog| {
            let end = if far_limit > 0.0 { fog.end.min(far_limit) } else { fog.end };
            FogRow { end, ..fog }
        });
        let colored = |color| scene.map(|fog| FogRow { color, ..fog });
        match self {
            Self::Off => None,
            Self::Scene => scene,
            Self::Black => colored(Vec3::ZERO),
            Self::White => colored(Vec3::ONE),
            Self::Grey => colored(GREY),
            Self::Rain => Some(FogRow { color: GREY, start: 64.008, end: 68.58 }),
        }
    }
}
