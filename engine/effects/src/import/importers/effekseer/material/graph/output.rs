//! Joins what feeds a graph's output into a colour, as Effekseer's shaders do.

use super::Conversion;
use super::file::Node;
use crate::import::builders::rounded;
use crate::import::importers::effekseer::material::draft::Draft;

/// The shading model that takes light.
const LIT: i32 = 0;

impl Conversion<'_, '_> {
    pub(super) fn finish(mut self) -> Result<Draft, String> {
        let output = self.file.nodes.iter().find(|node| node.kind == "Output").ok_or("the graph has no output")?;

        // Vertices have no normal map, so the offset comes before that is applied.
        if let Some(offset) = self.input(output, "WorldPositionOffset")? {
            self.draft.material.offset =
                Some(format!("{} * {}", offset.to_width(3), rounded(self.project.length.factor)));
        }
        if let Some(mapped) = self.input(output, "Normal")? {
            let bump = self.draft.define("bump", format!("{} * 2 - 1", mapped.to_width(3)));
            self.pixel_normal =
                self.draft.define("bumped", format!("tangent * {bump}.x + bitangent * {bump}.y + normal * {bump}.z"));
        }

        let mut rgb = self.input_or(output, "Emissive", "vec(0, 0, 0)", 3)?.text;
        if output.choice(0) == LIT {
            rgb = format!("{} + {rgb}", self.reflected(output)?);
        }
        let opacity = self.input_or(output, "Opacity", "1", 1)?;
        let mask = self.input_or(output, "OpacityMask", "1", 1)?;
        self.draft.material.keep = Some(format!("min({opacity}, {mask})"));
        self.draft.material.color = Some(match self.input(output, "Refraction")? {
            Some(index) => self.refracting(&index.to_width(1).text, &rgb, &opacity.text),
            None => format!("vec({rgb}, {opacity})"),
        });
        self.choose_own_picture();
        Ok(self.draft)
    }

    /// The light that a surface reflects: the ambient, and a blend of Lambert's diffuse with a GGX highlight.
    fn reflected(&mut self, output: &Node) -> Result<String, String> {
        let albedo = self.input_or(output, "BaseColor", "vec(0, 0, 0)", 3)?;
        let metallic = self.input_or(output, "Metallic", "0.5", 1)?;
        let roughness = self.input_or(output, "Roughness", "0.5", 1)?;
        let occlusion = self.input_or(output, "AmbientOcclusion", "1", 1)?;
        let normal = &self.pixel_normal;
        let formulas = [
            ("halfway", "normalize(to_eye + to_light)".into()),
            ("facing_light", format!("saturate(dot({normal}, to_light))")),
            ("facing_eye", format!("saturate(dot({normal}, to_eye)) + 0.001")),
            ("facing_halfway", format!("saturate(dot({normal}, halfway)) - 0.001")),
            ("spread", format!("{roughness} * {roughness}")),
            ("peak", "spread / (facing_halfway * facing_halfway * (spread * spread - 1) + 1)".into()),
            ("shadowing", format!("({roughness} + 1) * ({roughness} + 1) / 8")),
            ("unshadowed", "mix(facing_eye, 1, shadowing) * mix(facing_light, 1, shadowing)".into()),
            ("reflectance", "mix(0.9, 1, pow(1 - saturate(dot(to_light, halfway)), 5))".into()),
            ("highlight", "peak * peak * reflectance / unshadowed / 4".into()),
        ];
        for (name, formula) in formulas {
            self.draft.define(name, formula);
        }
        let matte = format!("{albedo} * {occlusion}");
        let reflected = format!("diffuse * facing_light * mix({matte}, highlight, {metallic}) + ambient * {matte}");
        Ok(self.draft.define("reflected", reflected))
    }

    /// Lays the surface over what is behind it, as that is seen through a material with this index of refraction.
    fn refracting(&mut self, index: &str, rgb: &str, opacity: &str) -> String {
        self.draft.distortion = Some(0.0);
        // Effekseer shifts by a share of the picture, which at a usual field of view is about as large as it is far away.
        let normal = &self.pixel_normal;
        let shift = format!("({normal} - eye_forward * dot({normal}, eye_forward)) * ({index} - 1) * depth");
        format!("vec(mix(behind({shift}), saturate({rgb}), saturate({opacity})), 1)")
    }

    /// Chooses what a renderer that leaves formulas out draws, and the texture that the node's UV is measured in.
    fn choose_own_picture(&mut self) {
        let listed = self.listed_pictures();
        self.draft.measure_uv_in(self.renderer, &listed);
        if let Some(first) = listed.into_iter().next() {
            self.draft.picture = first;
        }
    }
}
