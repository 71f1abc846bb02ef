//! The textures and programs that an engine is to make and to free.

use std::ffi::c_char;
use std::ptr::null;

/// What a change asks for.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EmberlineViewerChangeKind {
    /// Make a texture of all the change's levels. Its format must be plain RGBA8, which is not decoded from sRGB.
    AddTexture = 0,
    /// Free a texture, which no later batch names.
    RemoveTexture = 1,
    /// Compile a program of the change's two stages.
    AddProgram = 2,
    /// Free a program, which no later batch names.
    RemoveProgram = 3,
}

/// One mipmap level of a texture.
#[repr(C)]
pub struct EmberlineViewerLevel {
    /// The level's width in texels, which is at most 2,048.
    pub width: u32,
    /// The level's height in texels, which is at most 2,048.
    pub height: u32,
    /// Red, green, blue and alpha for each texel, with no padding. The first row is at V = 0, and is the picture's top.
    pub texels: *const u8,
}

/// Something to make or to free before a frame is drawn. Each change comes once.
#[repr(C)]
pub struct EmberlineViewerChange {
    /// What the change asks for.
    pub kind: EmberlineViewerChangeKind,
    /// The number by which batches name the texture or the program. Each kind counts from 1, and uses no number twice.
    pub id: u32,
    /// A new texture's levels, from the whole image down to one texel.
    pub levels: *const EmberlineViewerLevel,
    /// The number of those levels.
    pub level_count: u32,
    /// A new program's vertex stage. Put `#version 330 core` or `#version 300 es` before it.
    pub vertex_glsl: *const c_char,
    /// A new program's fragment stage, which needs the same line.
    pub fragment_glsl: *const c_char,
}

impl EmberlineViewerChange {
    pub(crate) fn new(kind: EmberlineViewerChangeKind, id: u32) -> Self {
        Self { kind, id, levels: null(), level_count: 0, vertex_glsl: null(), fragment_glsl: null() }
    }
}
