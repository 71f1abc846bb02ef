//! Checks and decodes an asset, away from the thread that draws.

use std::ops::Range;
use std::sync::Arc;

use emberline_pose::{Model, Part, Pose};
use emberline_proto::{AssetHash, limits, media_type};
use image::{Rgba, RgbaImage};

use crate::Picture;

/// A texture or a model that is ready to upload.
#[derive(Clone, Debug)]
pub struct Asset {
    /// Each under the name that draws know it by.
    pub(crate) pictures: Vec<(AssetHash, Picture)>,
    pub(crate) shape: Option<Arc<Shape>>,
}

/// One part of one of a model's meshes.
#[derive(Debug)]
pub(crate) struct Piece {
    mesh: usize,
    part: usize,
    /// Where its vertices and its indices start among the model's, in bytes.
    pub(crate) starts: [u64; 2],
    pub(crate) texture: AssetHash,
}

/// A node that has a mesh.
#[derive(Debug)]
pub(crate) struct Drawable {
    pub(crate) node: usize,
    pub(crate) pieces: Range<usize>,
    /// Where its skin's joints start among a placement's.
    pub(crate) joints: Option<u32>,
}

/// A model, as all its placements share it.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(crate) hash: AssetHash,
    pub(crate) model: Model,
    pub(crate) rest: Pose,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) drawables: Vec<Drawable>,
    /// Of all skins.
    pub(crate) joints: u32,
    /// Of all vertices, and all indices.
    pub(crate) buffer_bytes: [u64; 2],
}

impl Asset {
    /// Decodes the content that was sent for `hash`. The error says, for people, why it is unusable.
    pub fn decode(hash: AssetHash, content: &[u8]) -> Result<Self, String> {
        if content.len() > limits::ASSET_BYTES_MAX {
            return Err(format!("it is {} bytes; the limit is {}", content.len(), limits::ASSET_BYTES_MAX));
        }
        if AssetHash::of(content) != hash {
            return Err("its content does not have its hash".into());
        }
        match media_type(content) {
            "model/gltf-binary" => Self::of_model(hash, Model::from_glb(content).map_err(|error| error.to_string())?),
            _ => Ok(Self::texture(hash, Picture::from_file(content).map_err(|error| error.to_string())?)),
        }
    }

    pub(crate) fn texture(hash: AssetHash, picture: Picture) -> Self {
        Self { pictures: vec![(hash, picture)], shape: None }
    }

    /// Its images are followed by a white one, for the parts that have none.
    fn of_model(hash: AssetHash, mut model: Model) -> Result<Self, String> {
        let mut room = limits::MODEL_PIXELS_MAX;
        let decoded = std::mem::take(&mut model.images).into_iter().map(|file| Picture::of_model(&file, &mut room));
        let white = Ok(RgbaImage::from_pixel(1, 1, Rgba([255; 4])).into());
        let name = |nth: usize| AssetHash::of_texture(&[&hash.to_bytes()[..], &nth.to_le_bytes()].concat());
        let named = decoded.chain([white]).enumerate().map(|(nth, picture)| Ok((name(nth), picture?)));
        let pictures = named.collect::<Result<Vec<_>, String>>()?;
        let shape = Shape::new(hash, model, |image| pictures[image.unwrap_or(pictures.len() - 1)].0);
        Ok(Self { pictures, shape: Some(Arc::new(shape)) })
    }

    /// A texture's one image, or a model's, in the order that its materials count them. Colours are gamma-encoded, and
    /// not multiplied by alpha.
    pub fn images(&self) -> impl Iterator<Item = &RgbaImage> {
        self.pictures.iter().map(|(_, picture)| &picture.levels[0])
    }

    /// `None` for a texture.
    pub fn model(&self) -> Option<&Model> {
        self.shape.as_ref().map(|shape| &shape.model)
    }

    pub(crate) fn picture_bytes(&self) -> usize {
        self.pictures.iter().map(|(_, picture)| picture.heap_bytes()).sum()
    }

    /// The memory that it holds.
    pub fn heap_bytes(&self) -> usize {
        self.picture_bytes() + self.shape.as_ref().map_or(0, |shape| shape.heap_bytes())
    }
}

fn bytes_of(part: &Part) -> [&[u8]; 2] {
    [bytemuck::cast_slice(&part.vertices), bytemuck::cast_slice(&part.indices)]
}

impl Shape {
    fn new(hash: AssetHash, model: Model, texture: impl Fn(Option<usize>) -> AssetHash) -> Self {
        let (mut pieces, mut of_meshes, mut ends) = (Vec::new(), Vec::new(), [0; 2]);
        for (mesh, parts) in model.meshes.iter().map(|mesh| &mesh.parts).enumerate() {
            let first = pieces.len();
            for (at, part) in parts.iter().enumerate().filter(|(_, part)| !part.indices.is_empty()) {
                pieces.push(Piece { mesh, part: at, starts: ends, texture: texture(part.material.image) });
                ends = [0, 1].map(|half| ends[half] + bytes_of(part)[half].len() as u64);
            }
            of_meshes.push(first..pieces.len());
        }
        let joints_before = |skin: usize| model.skins[..skin].iter().map(|skin| skin.joints.len() as u32).sum::<u32>();
        let drawables = model.nodes.iter().enumerate().filter_map(|(at, node)| {
            Some(Drawable { node: at, pieces: of_meshes[node.mesh?].clone(), joints: node.skin.map(joints_before) })
        });
        let (drawables, joints, mut rest) = (drawables.collect(), joints_before(model.skins.len()), Pose::default());
        model.pose(None, &mut rest);
        Self { hash, model, rest, pieces, drawables, joints, buffer_bytes: ends }
    }

    pub(crate) fn part(&self, piece: usize) -> &Part {
        &self.model.meshes[self.pieces[piece].mesh].parts[self.pieces[piece].part]
    }

    /// What is to be uploaded: 0 for vertices or 1 for indices, where they start, and the bytes.
    pub(crate) fn slices(&self) -> impl Iterator<Item = (usize, u64, &[u8])> {
        (0..self.pieces.len())
            .flat_map(|at| [0, 1].map(|half| (half, self.pieces[at].starts[half], bytes_of(self.part(at))[half])))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.model.heap_bytes()
            + size_of_val(&*self.pieces)
            + size_of_val(&*self.drawables)
            + size_of_val(&*self.rest.world)
    }
}
