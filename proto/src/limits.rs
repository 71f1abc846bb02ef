//! Limits that both ends of a connection hold to. `docs/protocol.md` lists them.

/// A message on the control stream, or a stream header.
pub const CONTROL_BYTES_MAX: usize = 1 << 20;
/// A hello, which is all that a peer can make the daemon read without a token.
pub const HELLO_BYTES_MAX: usize = 8 << 10;
/// Any later message from a viewer.
pub const VIEWER_MESSAGE_BYTES_MAX: usize = 64 << 10;
/// One event.
pub const EVENT_BYTES_MAX: usize = 3 << 20;
/// A game server's message, which has room for the largest event.
pub const EVENT_BATCH_BYTES_MAX: usize = EVENT_BYTES_MAX + 1024;
/// One frame.
pub const FRAME_BYTES_MAX: usize = 64 << 20;
/// One asset.
pub const ASSET_BYTES_MAX: usize = 16 << 20;
/// Either side of a texture.
pub const TEXTURE_PIXELS_MAX: u32 = 2048;
/// Either side of an image in a model. A viewer halves one that is larger than a texture may be.
pub const MODEL_IMAGE_PIXELS_MAX: u32 = 4096;
/// The pixels of all of a model's images.
pub const MODEL_PIXELS_MAX: u64 = 1 << 26;
/// The name of a stage, sender, effect or parameter.
pub const NAME_BYTES_MAX: usize = 128;
/// The name of a look, which is a violation's producer.
pub const PRODUCER_BYTES_MAX: usize = 192;
/// Events in one batch.
pub const BATCH_EVENTS_MAX: usize = 4096;
/// Views on one connection.
pub const CONNECTION_VIEWS_MAX: usize = 8;
/// Asset requests that a connection may have unanswered.
pub const ASSET_REQUESTS_MAX: usize = 64;
/// Violations in one report.
pub const REPORT_VIOLATIONS_MAX: usize = 64;
/// The rows of a report's census that count.
pub const REPORT_CENSUS_MAX: usize = 32;
/// Likewise of its notices.
pub const REPORT_NOTICES_MAX: usize = 16;
/// The message of one.
pub const NOTICE_BYTES_MAX: usize = 512;
/// Likewise of its missing assets.
pub const REPORT_ASSETS_MAX: usize = 64;
/// How far from the world's origin anything may be, on each axis.
pub const WORLD_METRES_MAX: f64 = 1e9;
/// Live particles in one source.
pub const SOURCE_PARTICLES_MAX: usize = 1 << 17;
/// Rows of retained geometry in one source.
pub const SOURCE_ROWS_MAX: usize = 1 << 16;
/// Layers, which are numbered from 0.
pub const LAYERS: u32 = 64;
/// Sound cues in one tick.
pub const TICK_CUES_MAX: usize = 1024;
/// Sources in one view's draw list.
pub const VIEW_SOURCES_MAX: usize = 1 << 17;
/// Memory that the particles and rows of one view's sources may take in a decoder.
pub const VIEW_STATE_BYTES_MAX: usize = 1 << 30;
/// Rows in a view's table of looks.
pub const VIEW_LOOKS_MAX: usize = 4096;
/// Tracks in a look.
pub const LOOK_TRACKS_MAX: usize = 96;
/// Tracks of a group of particles.
pub const GROUP_TRACKS_MAX: usize = 8;
/// Curves in a look.
pub const LOOK_CURVES_MAX: usize = 160;
/// Terms in all of a look's formulas.
pub const LOOK_TERMS_MAX: usize = 512;
/// The pieces of a ring.
pub const RING_SEGMENTS_MAX: u32 = 256;
/// Attributes in a look, of both kinds.
pub const LOOK_ATTRIBUTES_MAX: usize = 256;
/// The width of an attribute, and of a life.
pub const ATTRIBUTE_BITS_MAX: u32 = 24;
/// Keys in a curve, and segments in a flipbook.
pub const CURVE_KEYS_MAX: usize = 256;
/// Columns, and rows, of cells in a texture.
pub const ATLAS_SIDE_MAX: u32 = 256;
