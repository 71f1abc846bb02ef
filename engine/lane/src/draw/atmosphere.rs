//! Light and fog: which of each a draw gets, and the numbers that a shader needs for them.

use emberline_proto::v1::{Material, material};
use glam::Vec3;

use super::blend::Blend;

/// The grey that [`Blend::Mod2x`] leaves the background unchanged at, to the nearest of 8 bits.
const MID_GREY: Vec3 = Vec3::splat(128.0 / 255.0);

/// The fog of rain, which is the same in every scene: from 70 to 75 yards.
const RAIN_FOG: FogRow = FogRow { color: MID_GREY, start: 64.008, end: 68.58 };

/// The light and fog of a scene, or of one draw that overrides them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Atmosphere {
    /// The light that [`Lighting::Scene`] draws are lit by.
    pub light: Light,
    /// The scene's fog, or `None` for clear air.
    pub fog: Option<SceneFog>,
}

/// One directional light and an ambient term. Both colours are gamma-encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The colour that reaches everything.
    pub ambient: Vec3,
    /// The colour that reaches what faces the light.
    pub diffuse: Vec3,
    /// The unit vector that points towards the light.
    pub to_light: Vec3,
}

impl Default for Light {
    /// A light that leaves every colour as it is.
    fn default() -> Self {
        Self { ambient: Vec3::ONE, diffuse: Vec3::ZERO, to_light: Vec3::Y }
    }
}

impl Light {
    /// What a lit colour is multiplied by.
    pub fn factor(&self) -> Vec3 {
        // The normal is taken to be the world's up, so that orbiting the camera never changes brightness.
        let incidence = self.to_light.y.max(0.0);
        (self.ambient + self.diffuse * incidence).clamp(Vec3::ZERO, Vec3::ONE)
    }
}

/// Fog that thickens linearly with the depth along the view's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneFog {
    /// The fog's gamma-encoded colour.
    pub color: Vec3,
    /// The depth, in metres, before which there is no fog.
    pub start: f32,
    /// The depth, in metres, beyond which there is only fog.
    pub end: f32,
}

/// The fog of one [`Fog`] policy. At depth `z` it gives `c = mix(color, c, sat((end − z) / max(end − start, 0.001)))`.
pub type FogRow = SceneFog;

/// Whether the scene's light applies to a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lighting {
    /// The colour is drawn as it was authored, so that fire stays bright at night.
    #[default]
    None,
    /// The colour is multiplied by [`Light::factor`].
    Scene,
    /// The producer has multiplied a local light in already. It draws exactly as `None` does.
    Committed,
}

impl Lighting {
    /// The lighting of an emitter, which is lit unless it is flagged `unlit` or its blend multiplies the background.
    pub fn of_emitter(blend: Blend, unlit: bool) -> Self {
        // The background is lit already, so lighting its factor too would apply the light twice.
        let multiplies_background = matches!(blend, Blend::Multiply | Blend::Mod2x);
        if unlit || multiplies_background { Self::None } else { Self::Scene }
    }
}

/// A draw's fog policy: the colour that distance fades it towards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fog {
    /// The draw is not fogged.
    #[default]
    Off,
    /// The draw fades to the colour of the scene's fog.
    Scene,
    /// The draw fades to black, over the range of the scene's fog.
    Black,
    /// The draw fades to white, over the range of the scene's fog.
    White,
    /// The draw fades to mid-grey, over the range of the scene's fog.
    Grey,
    /// The draw fades to mid-grey over a fixed range, whether or not the scene has fog.
    Rain,
}

impl Fog {
    /// Every fog policy, in the order of their declaration.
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

    /// This policy's fog in `atmosphere`, or `None` if it has none there. A `far_limit` of 0 means no limit.
    pub fn row(self, atmosphere: &Atmosphere, far_limit: f32) -> Option<FogRow> {
        // The scene's fog ends no later than the far limit, so that a fogged effect has faded before it is cut off.
        let scene_fog = atmosphere.fog.map(|fog| {
            let end = if far_limit > 0.0 { fog.end.min(far_limit) } else { fog.end };
            FogRow { end, ..fog }
        });
        let recolored = |color| scene_fog.map(|fog| FogRow { color, ..fog });
        match self {
            Self::Off => None,
            Self::Scene => scene_fog,
            Self::Black => recolored(Vec3::ZERO),
            Self::White => recolored(Vec3::ONE),
            Self::Grey => recolored(MID_GREY),
            Self::Rain => Some(RAIN_FOG),
        }
    }
}
