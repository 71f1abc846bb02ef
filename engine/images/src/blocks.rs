//! Block-compressed texels, in which each square of 4 by 4 texels takes a fixed number of bytes.

use image::{Rgba, RgbaImage};

/// The texels along each side of a block.
const BLOCK_SIDE: usize = 4;
/// The bytes of one decoded texel: red, green, blue and alpha.
const TEXEL_BYTES: usize = 4;

/// How each block of 4 by 4 texels is coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    /// BC1, also called DXT1, which has at most one bit of alpha.
    Bc1,
    /// BC2, also called DXT3, which has four bits of alpha for each texel.
    Bc2,
    /// BC3, also called DXT5, which interpolates alpha.
    Bc3,
    /// BC7, which has the best quality of these.
    Bc7,
}

impl BlockFormat {
    /// The number of bytes in one block.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bc1 => 8,
            Self::Bc2 | Self::Bc3 | Self::Bc7 => 16,
        }
    }
}

/// A texture's compressed blocks, as its file has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// How the blocks are coded.
    pub format: BlockFormat,
    /// The width and the height of the first mip level, in texels.
    pub size: [u32; 2],
    /// The blocks of each mip level, row by row. The full-size level is first.
    pub levels: Vec<Vec<u8>>,
}

impl Blocks {
    /// The number of blocks across and down a mip level. A part of a block counts as a whole one.
    pub fn grid(&self, level: usize) -> [usize; 2] {
        self.size.map(|side| {
            let texels = (side >> level).max(1);
            (texels as usize).div_ceil(BLOCK_SIDE)
        })
    }

    /// Whether the first level's width and height are both whole numbers of blocks.
    pub(crate) fn is_whole_blocks(&self) -> bool {
        self.size.iter().all(|&side| (side as usize).is_multiple_of(BLOCK_SIDE))
    }

    /// Copies the next mip level from the start of `bytes`, and returns the bytes after it.
    pub(crate) fn push_level<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8], String> {
        let [across, down] = self.grid(self.levels.len());
        let level_bytes = across * down * self.format.bytes();
        let (level, rest) = bytes.split_at_checked(level_bytes).ok_or("it is cut short")?;
        self.levels.push(level.into());
        Ok(rest)
    }

    /// Decompresses the full-size level, which must be there.
    pub(crate) fn decode_first_level(&self) -> RgbaImage {
        let decode_block = match self.format {
            BlockFormat::Bc1 => bcdec_rs::bc1,
            BlockFormat::Bc2 => bcdec_rs::bc2,
            BlockFormat::Bc3 => bcdec_rs::bc3,
            BlockFormat::Bc7 => bcdec_rs::bc7,
        };
        // The decoder writes whole blocks, so it fills a picture that is padded to them, which is then cropped.
        let [across, down] = self.grid(0);
        let padded_width = across * BLOCK_SIDE;
        let row_bytes = padded_width * TEXEL_BYTES;
        let mut padded = vec![0; down * BLOCK_SIDE * row_bytes];
        for (index, block) in self.levels[0].chunks_exact(self.format.bytes()).enumerate() {
            let top = index / across * BLOCK_SIDE;
            let left = index % across * BLOCK_SIDE;
            decode_block(block, &mut padded[top * row_bytes + left * TEXEL_BYTES..], row_bytes);
        }

        let (padded_texels, _) = padded.as_chunks::<TEXEL_BYTES>();
        let [width, height] = self.size;
        RgbaImage::from_fn(width, height, |x, y| Rgba(padded_texels[y as usize * padded_width + x as usize]))
    }
}
