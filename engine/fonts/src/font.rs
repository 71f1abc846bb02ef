//! A checked font, which makes each page of its glyphs when that is first needed.

use std::fmt;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use elsa::sync::FrozenMap;
use emberline_images::{GlyphOutline, GlyphPage};
use emberline_proto::AssetHash;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::DrawSettings;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::outline::{Pen, Polygons, Quad};

/// The glyph that every font gives for a character which it lacks.
pub(crate) const MISSING_GLYPH: u32 = 0;

/// The fonts that need no file, by name.
static BUILT_IN: LazyLock<[(&str, Arc<Font>); 3]> = LazyLock::new(|| {
    let files = [
        ("sans", epaint_default_fonts::UBUNTU_LIGHT),
        ("mono", epaint_default_fonts::HACK_REGULAR),
        ("emoji", epaint_default_fonts::NOTO_EMOJI_REGULAR),
    ];
    files.map(|(name, file)| (name, Arc::new(Font::new(Bytes::from_static(file)).expect("a built-in font is sound"))))
});

/// Sixteen glyphs with consecutive ids.
pub(crate) struct Page {
    pub(crate) hash: AssetHash,
    /// The quad of each glyph, unless it draws nothing.
    pub(crate) quads: Vec<Option<Quad>>,
}

/// A TrueType or OpenType font, or the first of a collection.
pub struct Font {
    /// The hash of its file.
    pub hash: AssetHash,
    /// The bytes of its file, which viewers are never sent.
    pub file: Bytes,
    pub(crate) shaping: harfrust::Font,
    pub(crate) units_per_em: f32,
    /// The pages that have been made, by their numbers.
    pages: FrozenMap<u32, Box<Page>>,
    /// The files of those pages.
    page_files: FrozenMap<AssetHash, Box<Bytes>>,
}

impl Font {
    /// Checks a font's file. The error says, for people, why it is unusable.
    pub fn new(file: Bytes) -> Result<Self, String> {
        const NO_FONT: &str = "it is no TrueType or OpenType font; convert a WOFF file to one";

        let tables = FontRef::from_index(&file, 0).map_err(|_| NO_FONT)?;
        let units_per_em = tables.metrics(Size::unscaled(), LocationRef::default()).units_per_em;
        if units_per_em == 0 || tables.outline_glyphs().format().is_none() || !tables.charmap().has_map() {
            return Err("it has no outlines of characters; it may be cut short, or hold only pictures".into());
        }
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = Arc::new(file.clone());
        Ok(Self {
            hash: AssetHash::of(&file),
            shaping: harfrust::Font::new(shared, 0).ok_or(NO_FONT)?,
            units_per_em: units_per_em.into(),
            pages: FrozenMap::new(),
            page_files: FrozenMap::new(),
            file,
        })
    }

    /// Returns each font that needs no file, with its name.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static Arc<Self>)> {
        BUILT_IN.iter().map(|(name, font)| (*name, font))
    }

    /// Returns the file of a page. Nobody can know the hash of one that has not been made.
    pub fn page_file(&self, hash: AssetHash) -> Option<&Bytes> {
        self.page_files.get(&hash)
    }

    /// Returns each page that has been made.
    pub fn page_files(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        self.page_files.keys_cloned().into_iter().filter_map(|hash| Some((hash, self.page_file(hash)?)))
    }

    pub(crate) fn tables(&self) -> FontRef<'_> {
        FontRef::from_index(&self.file, 0).expect("the file was checked")
    }

    /// Returns the page that holds a glyph.
    pub(crate) fn page_of(&self, glyph: u32) -> &Page {
        let number = glyph / GlyphPage::GLYPHS;
        self.pages.get(&number).unwrap_or_else(|| self.pages.insert(number, Box::new(self.make_page(number))))
    }

    fn make_page(&self, number: u32) -> Page {
        let mut outlines = Vec::new();
        let mut quads = Vec::new();
        for cell in 0..GlyphPage::GLYPHS {
            let (outline, quad) = self.polygons_of(number * GlyphPage::GLYPHS + cell).and_then(Polygons::fit).unzip();
            outlines.push(outline.unwrap_or_else(GlyphOutline::default));
            quads.push(quad);
        }
        let file = Bytes::from(GlyphPage::encode(&outlines));
        let hash = AssetHash::of(&file);
        self.page_files.insert(hash, Box::new(file));
        Page { hash, quads }
    }

    fn polygons_of(&self, glyph: u32) -> Option<Polygons> {
        if glyph == MISSING_GLYPH {
            return Some(Polygons::missing_character());
        }
        let mut pen = Pen::new(self.units_per_em);
        let settings = DrawSettings::unhinted(Size::unscaled(), LocationRef::default());
        self.tables().outline_glyphs().get(GlyphId::new(glyph))?.draw(settings, &mut pen).ok()?;
        Some(pen.polygons)
    }
}

impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Font({})", self.hash)
    }
}
