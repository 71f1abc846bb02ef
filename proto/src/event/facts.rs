//! The questions that are asked of every event. `kinds.rs` answers them for each kind.

use crate::v1::Part;

/// What an event is about.
///
/// Subjects sort in the order in which they are restored: the stage, features, preloads, instances, and last sightlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The stage as a whole, with its settings such as wind and fog.
    Stage,
    /// The terrain, water, collider or interior with this id.
    Feature(u64),
    /// One of the sender's lists of preloaded effects.
    Preloads {
        /// The list's layer.
        layer: u32,
        /// The bits of the list's scale.
        scale_bits: u32,
    },
    /// The instance with this id. The id 0 is anonymous: no later event can address that instance.
    Instance(u64),
    /// The sightline with this id.
    Sightline(u64),
}

/// What an event leaves behind, and so how a game server restores it on a stage that has lost it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persistence {
    /// It makes its subject anew, in place of any that had the id.
    Replaces,
    /// It changes its subject, or makes the subject if there is none.
    Describes,
    /// It changes a subject that exists already.
    Changes,
    /// It ends its subject.
    Ends,
    /// It ends all of its sender's instances and sightlines.
    ClearsSender {
        /// Whether the sender's features end too.
        features: bool,
    },
    /// It leaves nothing to restore, and is worth showing only at about the time that it happened.
    Momentary,
    /// It leaves nothing to restore, but is delivered however late it is.
    NotRestored,
    /// Only the daemon makes it, so a game server never sends it.
    DaemonOnly,
}

/// What an event does to the link between its instance and an owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    /// The instance keeps whatever owner it has.
    Unchanged,
    /// The instance follows the owner with this id from now on.
    To(u64),
    /// The instance follows no owner from now on.
    Free,
}

/// One piece of a subject's state. An event is obsolete once later events have set all of its aspects again.
#[derive(Debug, PartialEq, Eq)]
pub enum Aspect {
    /// That the subject exists. Only its first event sets this, so that event is never obsolete.
    Existence,
    /// One of the fixed properties, such as the position or the wind, by its number.
    Property(u32),
    /// The effect's parameter of this name, in lower case.
    Parameter(String),
    /// The owner's part of this name, in lower case.
    Part(String),
}

/// What is known about one event without a stage to apply it to. Getting these allocates nothing.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'event> {
    /// What the event is about.
    pub subject: Subject,
    /// What the event leaves behind.
    pub persistence: Persistence,
    /// The layer that the event names, if it names one.
    pub layer: Option<u32>,
    /// The layers whose particles the event asks about.
    pub asked_layers: &'event [u32],
    /// What the event does to the link between its instance and an owner.
    pub attachment: Attachment,
    /// Whether a later move may overtake this event, to merge into an earlier move that has not been sent.
    pub lets_moves_pass: bool,
    /// The properties that the event sets, as one bit for the number of each.
    pub(super) properties: u64,
    /// The name of the parameter that the event sets.
    pub(super) parameter: Option<&'event str>,
    /// The parts that the event adds or moves.
    pub(super) parts: &'event [Part],
}

impl Facts<'_> {
    /// The facts of an event that names no layer, attaches nothing and sets no aspect.
    pub(super) fn new(subject: Subject, persistence: Persistence) -> Self {
        Self {
            subject,
            persistence,
            layer: None,
            asked_layers: &[],
            attachment: Attachment::Unchanged,
            lets_moves_pass: persistence == Persistence::Momentary,
            properties: 0,
            parameter: None,
            parts: &[],
        }
    }

    /// The pieces of its subject's state that the event sets. Names ignore letter case, as they do in the daemon.
    pub fn aspects(&self) -> Vec<Aspect> {
        let numbers = (0..u64::BITS).filter(|number| self.properties & (1 << number) != 0);
        let properties = numbers.map(Aspect::Property);
        let parameter = self.parameter.map(|name| Aspect::Parameter(name.to_lowercase()));
        let parts = self.parts.iter().map(|part| Aspect::Part(part.name.to_lowercase()));
        properties.chain(parameter).chain(parts).collect()
    }
}
