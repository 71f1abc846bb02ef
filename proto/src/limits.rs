//! Limits that both ends of a connection hold to. `docs/protocol.md` lists them.

// Messages.

/// The largest message on the control stream, and the largest stream header.
pub const CONTROL_BYTES_MAX: usize = 1 << 20;
/// The largest hello, which is all that a peer can make the daemon read without a token.
pub const HELLO_BYTES_MAX: usize = 8 << 10;
/// The largest message that a viewer may send after its hello.
pub const VIEWER_MESSAGE_BYTES_MAX: usize = 64 << 10;
/// The largest encoded event.
pub const EVENT_BYTES_MAX: usize = 3 << 20;
/// The largest message from a game server. It has room for the largest event and the event batch's own fields.
pub const EVENT_BATCH_BYTES_MAX: usize = EVENT_BYTES_MAX + 1024;
/// The most events in one event batch.
pub const EVENT_BATCH_EVENTS_MAX: usize = 4096;
/// The most items in one batch of feedback, which keeps it within a control message.
pub const FEEDBACK_BATCH_ITEMS_MAX: usize = 2048;

/// The largest encoded frame.
pub const FRAME_BYTES_MAX: usize = 64 << 20;
/// The longest name of a stage, sender or parameter.
pub const NAME_BYTES_MAX: usize = 128;
/// The longest name of an effect, which is its path in a library, and so may be as long as those in a game's project.
pub const EFFECT_NAME_BYTES_MAX: usize = 384;
/// The longest name of a look, which a violation gives as its producer.
pub const PRODUCER_BYTES_MAX: usize = EFFECT_NAME_BYTES_MAX + 64;

// Assets.

/// The largest file of an asset.
pub const ASSET_BYTES_MAX: usize = 16 << 20;
/// The most pixels along either side of a texture.
pub const TEXTURE_PIXELS_MAX: u32 = 2048;
/// The most pixels along either side of an image in a model. A viewer halves one that is larger than a texture may be.
pub const MODEL_IMAGE_PIXELS_MAX: u32 = 4096;
/// The most pixels in all of a model's images together.
pub const MODEL_PIXELS_MAX: u64 = 1 << 26;

// A viewer's connection, and its reports.

/// The most views on one connection.
pub const CONNECTION_VIEWS_MAX: usize = 8;
/// The most asset requests that a connection may have unanswered.
pub const ASSET_REQUESTS_MAX: usize = 64;
/// The most violations in one report.
pub const REPORT_VIOLATIONS_MAX: usize = 64;
/// The most rows of a report's census that the daemon keeps.
pub const REPORT_CENSUS_MAX: usize = 32;
/// The most notices of a report that the daemon keeps.
pub const REPORT_NOTICES_MAX: usize = 16;
/// The longest message of a notice in a report.
pub const NOTICE_BYTES_MAX: usize = 512;
/// The most missing assets of a report that the daemon keeps.
pub const REPORT_ASSETS_MAX: usize = 64;

// A stage, its sources and its views.

/// How far from the world's origin anything may be, on each axis.
pub const WORLD_METRES_MAX: f64 = 1e9;
/// The number of layers, which are numbered from 0. A set of layers is one bit each in a `u64`.
pub const LAYERS: u32 = 64;
/// The most sound cues in one tick.
pub const TICK_CUES_MAX: usize = 1024;
/// The most live particles in one source.
pub const SOURCE_PARTICLES_MAX: usize = 1 << 17;
/// The most rows of retained geometry in one source.
pub const SOURCE_ROWS_MAX: usize = 1 << 16;
/// The most sources in one view's draw list.
pub const VIEW_SOURCES_MAX: usize = 1 << 17;
/// The most memory that the particles and rows of one view's sources may take in a decoder.
pub const VIEW_STATE_BYTES_MAX: usize = 1 << 30;
/// The most rows in a view's table of looks.
pub const VIEW_LOOKS_MAX: usize = 4096;

// Looks.

/// The most tracks in a look.
pub const LOOK_TRACKS_MAX: usize = 96;
/// The most tracks that a group of particles shares.
pub const GROUP_TRACKS_MAX: usize = 8;
/// The most curves in a look.
pub const LOOK_CURVES_MAX: usize = 160;
/// The most terms in all of a look's formulas together.
pub const LOOK_TERMS_MAX: usize = 512;
/// The most pieces that a ring is drawn in.
pub const RING_SEGMENTS_MAX: u32 = 256;
/// The most pieces that a strip is drawn in between two of its particles.
pub const STRIP_PIECES_MAX: u32 = 32;
/// The most nodes in a material's graph.
pub const GRAPH_NODES_MAX: usize = 512;
/// The most of those nodes that are constants.
pub const GRAPH_CONSTANTS_MAX: usize = 192;
/// The most textures that a graph names. WebGL2 has sixteen units, and a renderer needs some for itself.
pub const GRAPH_TEXTURES_MAX: usize = 8;
/// The most nodes of a graph that read a texture, a ramp or noise.
pub const GRAPH_SAMPLES_MAX: usize = 32;
/// The most keys in a graph's ramp.
pub const GRAPH_RAMP_KEYS_MAX: usize = 64;
/// The most attributes in a look, counting both those of fixed width and the predicted ones.
pub const LOOK_ATTRIBUTES_MAX: usize = 256;
/// The most bits that an attribute, or a particle's life, is sent in.
pub const ATTRIBUTE_BITS_MAX: u32 = 24;
/// The most keys in a curve, and the most segments in a flipbook.
pub const CURVE_KEYS_MAX: usize = 256;
/// The most columns, and the most rows, of cells in a texture.
pub const ATLAS_SIDE_MAX: u32 = 256;

/// The most colour parameters of an effect, which a pose carries beside its tint.
pub const COLOR_PARAMETERS_MAX: usize = 7;

/// The most particles of one source that have a light at once.
pub const SOURCE_LIGHTS_MAX: usize = 64;

/// The most characters in a text.
pub const TEXT_CHARACTERS_MAX: usize = 256;

/// The most glyphs that a text draws, and the most pages of them. Shaping may make several of one character.
pub const TEXT_GLYPHS_MAX: usize = 4 * TEXT_CHARACTERS_MAX;

// The sim cache.

/// The ticks in one page of a variant.
pub const VARIANT_PAGE_TICKS: u32 = 16;
/// The most pages in a variant, which is over a minute at the highest tick rate.
pub const VARIANT_PAGES_MAX: usize = 1024;
/// The most bytes in all of a variant's pages.
pub const VARIANT_BYTES_MAX: usize = 4 << 20;
/// The most sources in a variant, and the most looks.
pub const VARIANT_SOURCES_MAX: usize = 1024;
/// The number of an effect's root emitters that can be parts of variants. A set of parts is one bit each in a `u64`.
pub const VARIANT_PARTS_MAX: usize = 64;
/// The most bytes of pages in a stream's table of variants.
pub const VIEW_VARIANT_BYTES_MAX: usize = 48 << 20;
/// The most variants in a stream's table, and the most that a viewer may say that it holds.
pub const VIEW_VARIANTS_MAX: usize = 16_384;
/// The most assets that one preloaded variant names.
pub const PRELOAD_ASSETS_MAX: usize = 256;
/// The most variants that the spawns of one effect take in turn.
pub const VARIANTS_MAX: u32 = 256;
/// The most effects in one `preload` event.
pub const PRELOAD_EFFECTS_MAX: usize = 1024;
