//! Block-compressed texels.

use image::{Rgba, RgbaImage};

/// How each 4 by 4 texels are coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    /// Also called DXT1.
    Bc1,
    /// Also called DXT3.
    Bc2,
    /// Also called DXT5.
    Bc3,
    /// The best of them.
    Bc7,
}

impl BlockFormat {
    /// Of one block.
    pub fn bytes(self) -> usize {
        if self == Self::Bc1 { 8 } else { 16 }
    }
}

/// A texture's blocks, as its file has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// How they are coded.
    pub format: BlockFormat,
    /// The first level's width and height, in texels.
    pub size: [u32; 2],
    /// The whole one first, each row by row.
    pub levels: Vec<Vec<u8>>,
}

impl Blocks {
    /// The blocks across and down a level.
    pub fn grid(&self, level: usize) -> [usize; 2] {
        self.size.map(|side| (side >> level).max(1).div_ceil(4) as usize)
    }

    /// Takes the next level from the start of `bytes`, and returns the rest.
    pub(crate) fn take_level<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8], String> {
        let length = self.grid(self.levels.len()).iter().product::<usize>() * self.format.bytes();
        let (level, rest) = bytes.split_at_checked(length).ok_or("it is cut short")?;
        self.levels.push(level.into());
        Ok(rest)
    }

    pub(crate) fn texels(&self) -> RgbaImage {
        let decode = match self.format {
            BlockFormat::Bc1 => bcdec_rs::bc1,
            BlockFormat::Bc2 => bcdec_rs::bc2,
            BlockFormat::Bc3 => bcdec_rs::bc3,
            BlockFormat::Bc7 => bcdec_rs::bc7,
        };
        let ([across, down], mut padded) = (self.grid(0), Vec::new());
        padded.resize(across * down * 64, 0);
        for (at, block) in self.levels[0].chunks_exact(self.format.bytes()).enumerate() {
            decode(block, &mut padded[(at / across * 4 * across + at % across) * 16..], across * 16);
        }
        RgbaImage::from_fn(self.size[0], self.size[1], |x, y| {
            Rgba(padded.as_chunks().0[y as usize * across * 4 + x as usize])
        })
    }
}
