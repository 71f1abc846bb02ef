//! What one tick has to tell game servers. None of it reaches the stream.

use emberline_proto::v1::{self, feedback::Kind};

use crate::input::Sender;

/// The feedback of one tick.
#[derive(Debug, Default)]
pub struct Feedback {
    /// The answer to each `sight` event that the tick took, in the order in which they were applied.
    pub answers: Vec<v1::SightAnswer>,
    /// All else, each with the name that it is for: hits, then changes of sightlines, and last the ends of instances.
    pub items: Vec<(Sender, Kind)>,
}

impl Feedback {
    pub(crate) fn tell(&mut self, sender: &Sender, kind: Kind) {
        self.items.push((sender.clone(), kind));
    }
}
