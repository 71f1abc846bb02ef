//! The numbers that tell the kinds of value apart in a binary resource.

pub(super) const NIL: u32 = 1;
pub(super) const BOOL: u32 = 2;
pub(super) const STRING: u32 = 5;
pub(super) const NODE_PATH: u32 = 22;
pub(super) const OBJECT: u32 = 24;
pub(super) const DICTIONARY: u32 = 26;
pub(super) const ARRAY: u32 = 30;
pub(super) const BYTES: u32 = 31;
pub(super) const STRINGS: u32 = 34;
pub(super) const CALLABLE: u32 = 42;
pub(super) const SIGNAL: u32 = 43;
pub(super) const STRING_NAME: u32 = 44;

// One of these follows `OBJECT`.
pub(super) const NO_OBJECT: u32 = 0;
pub(super) const OBJECT_AT_PATH: u32 = 1;
pub(super) const OBJECT_WITHIN: u32 = 2;
pub(super) const OBJECT_LISTED: u32 = 3;

/// How one number is stored.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Int32,
    Int64,
    Float32,
    Float64,
}

/// How a value that is made of numbers is stored.
pub(super) struct Layout {
    pub(super) number: Number,
    pub(super) numbers_an_item: u64,
    /// Whether a count of items comes first. Otherwise there is one item.
    pub(super) is_array: bool,
}

/// Returns the layout of a kind that is made of numbers. `real` is how this file stores the parts of vectors.
pub(super) fn layout(kind: u32, real: Number) -> Option<Layout> {
    let single = |number, numbers_an_item| Some(Layout { number, numbers_an_item, is_array: false });
    let array = |number, numbers_an_item| Some(Layout { number, numbers_an_item, is_array: true });
    match kind {
        3 | 23 => single(Number::Int32, 1),   // int, RID
        4 => single(real, 1),                 // float
        10 => single(real, 2),                // Vector2
        12 => single(real, 3),                // Vector3
        11 | 13 | 14 | 50 => single(real, 4), // Rect2, Plane, Quaternion, Vector4
        15 | 18 => single(real, 6),           // AABB, Transform2D
        16 => single(real, 9),                // Basis
        17 => single(real, 12),               // Transform3D
        52 => single(real, 16),               // Projection
        20 => single(Number::Float32, 4),     // Color
        40 => single(Number::Int64, 1),       // int
        41 => single(Number::Float64, 1),     // float
        45 => single(Number::Int32, 2),       // Vector2i
        47 => single(Number::Int32, 3),       // Vector3i
        46 | 51 => single(Number::Int32, 4),  // Rect2i, Vector4i
        32 => array(Number::Int32, 1),        // PackedInt32Array
        48 => array(Number::Int64, 1),        // PackedInt64Array
        33 => array(Number::Float32, 1),      // PackedFloat32Array
        49 => array(Number::Float64, 1),      // PackedFloat64Array
        36 => array(Number::Float32, 4),      // PackedColorArray
        37 => array(real, 2),                 // PackedVector2Array
        35 => array(real, 3),                 // PackedVector3Array
        53 => array(real, 4),                 // PackedVector4Array
        _ => None,
    }
}
