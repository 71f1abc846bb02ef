//! What both packing and loading must know of glTF's files: the GLB container, the JSON, and the kinds of image.

pub(crate) mod glb;
pub(crate) mod image;
pub(crate) mod json;
