//! What a graph can read of the point that is being drawn.

/// Declares each input with its name and its width, so that the three cannot fall out of step.
macro_rules! inputs {
    ($($(#[$description:meta])* $input:ident = $name:literal, $width:literal;)*) => {
        /// Something that a graph can read. Directions are of length 1, in the world's axes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Input {
            $($(#[$description])* $input,)*
        }

        impl Input {
            /// Every input.
            pub const ALL: &[Self] = &[$(Self::$input),*];

            /// The name that formulas and messages give it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$input => $name,)*
                }
            }

            /// How many numbers it has.
            pub fn width(self) -> usize {
                match self {
                    $(Self::$input => $width,)*
                }
            }
        }
    };
}

inputs! {
    /// The coordinates in the draw's own texture, within the particle's cell.
    Uv = "uv", 2;
    /// The coordinates across the whole particle, from 0 to 1, whichever cell it shows.
    LocalUv = "local_uv", 2;
    /// What `uv` will be in the next cell of a flipbook.
    NextUv = "next_uv", 2;
    /// The share of this cell's time that has passed.
    CellBlend = "cell_blend", 1;
    /// The particle's colour and alpha.
    Color = "color", 4;
    /// The particle's age in seconds.
    Age = "age", 1;
    /// The fraction of the particle's life that has passed.
    Life = "life", 1;
    /// A number from 0 to 1 that the particle keeps.
    Random = "random", 1;
    /// The first four of the particle's own numbers.
    Data1 = "data1", 4;
    /// The other four.
    Data2 = "data2", 4;
    /// The stage's clock in seconds, which starts again each hour.
    Time = "time", 1;
    /// The point's position in the world.
    Position = "position", 3;
    /// The lengths of a mesh's axes. Anything else has 1.
    Scale = "scale", 3;
    /// A mesh's normal, or else that of the side which is seen.
    Normal = "normal", 3;
    /// The direction in which the texture's right lies.
    Tangent = "tangent", 3;
    /// The direction in which the texture's top lies.
    Bitangent = "bitangent", 3;
    /// 1 on the front of a triangle, and 0 on its back.
    Front = "front", 1;
    /// The camera's position in the world.
    Eye = "eye", 3;
    /// The direction from the point to the camera.
    ToEye = "to_eye", 3;
    /// The direction of the picture's right.
    EyeRight = "eye_right", 3;
    /// The direction of the picture's top.
    EyeUp = "eye_up", 3;
    /// The direction that the camera looks in.
    EyeForward = "eye_forward", 3;
    /// The point's distance in front of the camera.
    Depth = "depth", 1;
    /// The same distance for the ground or the model behind the point.
    DepthBehind = "depth_behind", 1;
    /// What the scene's light multiplies a plain material by, which is 1 if the draw is unlit.
    Light = "light", 3;
    /// The colour of the scene's ambient light.
    Ambient = "ambient", 3;
    /// The colour of the scene's directional light.
    Diffuse = "diffuse", 3;
    /// The direction towards that light.
    ToLight = "to_light", 3;
}

impl Input {
    /// Finds an input by its name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|input| input.name() == name)
    }

    /// Whether only a pixel has it, and a vertex does not.
    pub(crate) fn is_per_pixel(self) -> bool {
        matches!(self, Self::Tangent | Self::Bitangent | Self::Front | Self::DepthBehind)
    }
}
