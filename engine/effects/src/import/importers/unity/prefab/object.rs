//! The objects of a prefab.

use crate::import::importers::unity::reference::Reference;
use crate::import::syntax::Element;

/// The classes that an import has a use for, if only to say that they are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    GameObject,
    Transform,
    PrefabInstance,
    ParticleSystem,
    ParticleSystemRenderer,
    Light,
    MeshFilter,
    MeshRenderer,
    SkinnedMeshRenderer,
    SpriteRenderer,
    TrailRenderer,
    LineRenderer,
    VisualEffect,
    Animator,
    AudioSource,
    Script,
}

impl Class {
    /// Returns the class that has a number in Unity's "YAML Class ID Reference".
    pub(super) fn with_id(class_id: u32) -> Option<Self> {
        Some(match class_id {
            1 => Self::GameObject,
            // The second is a RectTransform, which objects under a canvas have.
            4 | 224 => Self::Transform,
            23 => Self::MeshRenderer,
            33 => Self::MeshFilter,
            82 => Self::AudioSource,
            // The second is the older Animation.
            95 | 111 => Self::Animator,
            96 => Self::TrailRenderer,
            108 => Self::Light,
            114 => Self::Script,
            120 => Self::LineRenderer,
            137 => Self::SkinnedMeshRenderer,
            198 => Self::ParticleSystem,
            199 => Self::ParticleSystemRenderer,
            212 => Self::SpriteRenderer,
            1001 => Self::PrefabInstance,
            2_083_052_967 => Self::VisualEffect,
            _ => return None,
        })
    }

    /// Returns the note for a component of this class, if one that is left out is a loss.
    pub(super) fn loss(self) -> Option<&'static str> {
        Some(match self {
            Self::MeshRenderer | Self::SkinnedMeshRenderer => "the prefab's Mesh Renderers are left out",
            Self::SpriteRenderer => "the prefab's Sprite Renderers are left out",
            Self::TrailRenderer => "the prefab's Trail Renderers are left out",
            Self::LineRenderer => "the prefab's Line Renderers are left out",
            Self::VisualEffect => "the prefab's Visual Effect Graphs are left out",
            Self::Light => "lights that no Lights module uses are left out",
            Self::AudioSource => "the prefab's Audio Sources are left out",
            Self::Animator => "the prefab's animations do not play",
            Self::Script => "the prefab's scripts do not run",
            _ => return None,
        })
    }
}

/// A game object, or one of its components.
#[derive(Clone)]
pub(super) struct Object {
    /// The id by which references in the prefab name the object.
    pub(super) id: i64,
    pub(super) class: Class,
    pub(super) keys: Element,
    /// Whether an outer prefab removes this game object, and with it all below it.
    pub(super) is_removed: bool,
    /// Whether this transform stands for a part of a model, or of a prefab that could not be read.
    pub(super) is_stand_in: bool,
}

impl Object {
    pub(super) fn new(id: i64, class: Class, keys: Element) -> Self {
        Self { id, class, keys, is_removed: false, is_stand_in: false }
    }

    /// Returns the id of the game object that this component is on.
    pub(super) fn owner(&self) -> Option<i64> {
        Reference::local_id(self.keys.get("m_GameObject"))
    }

    /// Returns the id of the transform that this one is under.
    pub(super) fn parent(&self) -> Option<i64> {
        Reference::local_id(self.keys.get("m_Father"))
    }
}
