//! Joins a player to a [`Link`], as the native front ends do.

use super::Player;
use crate::error::Error;
use crate::net::{Link, LinkEvent};

impl Player {
    /// Takes all that has happened on a link, and sends all that the player has to say.
    pub fn exchange(&mut self, link: &mut Link) -> Result<(), Error> {
        while let Some(event) = link.poll()? {
            match event {
                LinkEvent::Connected(welcome) => self.connected(&welcome),
                LinkEvent::Update(update) => self.receive(update)?,
                LinkEvent::Disconnected(cause) => self.disconnected(&cause),
            }
        }
        self.subscription.exchange_variants(link);
        link.send(self.take_messages());
        Ok(())
    }

    /// Ends a run on a link: sums it up, and sends its last report.
    #[cfg(feature = "native")]
    pub(crate) fn finish_on(&mut self, link: &mut Link) -> super::Summary {
        if link.is_connecting() {
            tracing::warn!("the run ended while it was reconnecting");
        }
        let summary = super::Summary { asset_bytes: link.asset_bytes(), ..self.finish() };
        self.subscription.exchange_variants(link);
        link.send(self.take_messages());
        summary
    }
}
