//! A material that is being written, and the ways to add to it.

use crate::format::{Channel, Filter, Material, MaterialTexture, Range, Sampler, Terms, Wrap};
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The side of the texture that a UV is measured in if its node names none.
const UNNAMED_SIDE_PIXELS: f64 = 128.0;

// The filters of a texture.
const NEAREST: i32 = 0;
const LINEAR: i32 = 1;

// What a texture shows past its edges.
const REPEAT: i32 = 0;
const CLAMP: i32 = 1;

/// Effekseer makes no mipmaps for a file whose name ends with this, before its extension.
const NO_MIPMAPS_SUFFIX: &str = "_NoMip.";

pub(super) struct Draft {
    pub(super) material: Material,
    /// The node's own texture.
    pub(super) picture: Picture,
    /// The size of the texture whose pixels the node's UV is given in.
    pub(super) uv_pixels: [f64; 2],
    /// For a material that bends what is behind it, about how many of the file's units that is shifted by.
    pub(super) distortion: Option<f64>,
}

impl Draft {
    /// Takes the pixels of a node's UV to be those of the one of its textures that it names. It may name none.
    pub(super) fn measure_uv_in(&mut self, renderer: &Element, textures: &[Picture]) {
        let number = renderer.choice("UVTextureReferenceTarget", 1);
        let named = usize::try_from(number.saturating_sub(1)).ok().and_then(|index| textures.get(index));
        self.uv_pixels = named.map_or([UNNAMED_SIDE_PIXELS; 2], |picture| picture.size);
    }

    /// Starts with the plain material.
    pub(super) fn new(picture: Picture) -> Self {
        Self { material: Material::default(), uv_pixels: picture.size, picture, distortion: None }
    }

    /// Gives a formula a name, and returns the name.
    pub(super) fn define(&mut self, name: &str, formula: String) -> String {
        self.material.nodes.insert(name.into(), formula);
        name.into()
    }

    pub(super) fn add_texture(&mut self, name: &str, picture: &Picture, sampler: Sampler) {
        self.material.textures.insert(name.into(), MaterialTexture { file: picture.name.clone(), sampler });
    }

    /// Returns a formula that follows a channel. What age alone cannot give takes one of the particle's own numbers.
    pub(super) fn follow(&mut self, channel: Channel, neutral: f32, notes: &mut Notes) -> String {
        let start = channel.0.start.unwrap_or(Range::fixed(neutral));
        let speed = channel.0.speed;
        let rest = Terms { start: None, speed: None, ..(*channel.0).clone() };
        if rest != Default::default() {
            // A channel's own default may not be that of a material's data.
            let start = if rest.curve.is_some() { channel.0.start } else { Some(start) };
            return self.datum(Channel(Box::new(Terms { start, ..*channel.0 })), notes);
        }
        let mut drawn = |range: Range| {
            if range.is_fixed() { range.low.to_string() } else { self.datum(range.into(), notes) }
        };
        match speed {
            Some(speed) => format!("({} + {} * age)", drawn(start), drawn(speed)),
            None => drawn(start),
        }
    }

    /// Returns the formula that reads a channel as one of the particle's own numbers.
    fn datum(&mut self, channel: Channel, notes: &mut Notes) -> String {
        let index = self.material.data.len();
        if index == Material::DATA_MAX {
            notes
                .add(format!("the material needs over {index} changing numbers, and the rest keep their first values"));
            let offset = channel.0.start.map_or(0.0, |start| start.low.midpoint(start.high));
            let first_key = channel.0.curve.and_then(|curve| curve.0.first().map(|key| key.value));
            return (offset + first_key.unwrap_or(0.0)).to_string();
        }
        self.material.data.push(channel);
        format!("data{}.{}", index / 4 + 1, ['x', 'y', 'z', 'w'][index % 4])
    }
}

/// Converts a texture's wrap. The format's default, which is to repeat, is `None`.
pub(super) fn wrap(choice: i32) -> Option<Wrap> {
    match choice {
        REPEAT => None,
        CLAMP => Some(Wrap::Clamp),
        _ => Some(Wrap::Mirror),
    }
}

pub(super) fn has_mipmaps(path: &str) -> bool {
    !path.contains(NO_MIPMAPS_SUFFIX)
}

/// Reads how the texture at `path` is sampled, from two keys of its group.
pub(super) fn sampler(group: &Element, [filter_key, wrap_key]: [&str; 2], path: &str) -> Sampler {
    let is_nearest = group.choice(filter_key, LINEAR) == NEAREST;
    Sampler {
        filter: if is_nearest { Filter::Nearest } else { Filter::Linear },
        wrap: wrap(group.choice(wrap_key, REPEAT)),
        // Effekseer's nearest filter reads only the full size.
        mipmaps: !is_nearest && has_mipmaps(path),
    }
}
