//! What the overlays say, and where.

use std::sync::PoisonError;

use super::Console;
use super::input::HELP;
use crate::overlay::card::{self, Line, Place};
use crate::overlay::{Panel, timeline};
use crate::player::Mode;

impl Console {
    /// Lays every overlay out. Later panels cover earlier ones.
    pub(super) fn paint(&mut self, scale: f32) -> Vec<Panel> {
        let (bar, panel) = timeline::Bar::paint(&self.player.subscription.controls, self.size, scale).unzip();
        let bar_pixels = if bar.is_some() { (timeline::HEIGHT * scale) as u32 } else { 0 };
        self.bar = bar.unwrap_or_default();
        let help = HELP.iter().filter(|_| self.help).map(|(keys, what)| Line::plain(format!("{keys:<14}{what}")));
        let help: Vec<_> = help.collect();
        let (modes, warnings, room) = (self.modes(), self.warnings(), [self.size[0], self.size[1] - bar_pixels]);
        let cards = [
            card::paint(self.readings.lines(&mut self.player), Place::TopLeft, room, scale),
            card::paint(&modes, Place::TopRight, room, scale),
            card::paint(&warnings, Place::BottomLeft, room, scale),
            card::paint(&help, Place::Middle, self.size, scale),
        ];
        panel.into_iter().chain(cards.into_iter().flatten()).collect()
    }

    /// The camera, the probes that change the picture, and the pick.
    fn modes(&self) -> Vec<Line> {
        let (probes, mut lines) = (self.player.settings.probes, Vec::new());
        lines.extend(self.untouched.then(|| Line::dim("? shows the keys")));
        lines.extend(match self.player.rig.mode {
            Mode::Fly => Some(Line::dim("flying")),
            Mode::Follow { owner, found: Some(true) } => Some(Line::dim(format!("following owner {owner}"))),
            Mode::Follow { owner, .. } => Some(Line::alert(format!("waiting for owner {owner}"))),
            Mode::Orbit | Mode::Seek { .. } => None,
        });
        lines.extend(self.player.raw.then(|| Line::dim("no post-processing")));
        lines.extend(probes.flat.then(|| Line::alert("probe: flat")));
        lines.extend(probes.no_depth.then(|| Line::alert("probe: no depth")));
        if let Some(pick) = &self.pick {
            let at = pick.position;
            lines.push(Line::plain(format!("{} ({})", pick.name, pick.family)));
            lines.push(Line::plain(format!("at {:.1}, {:.1}, {:.1}; {:.1} m away", at.x, at.y, at.z, pick.distance)));
            lines.push(match pick.owner {
                0 => Line::dim("no owner"),
                owner if self.player.rig.followed() == Some(owner) => Line::plain(format!("owner {owner}")),
                owner => Line::plain(format!("owner {owner}; T follows it")),
            });
        }
        lines
    }

    fn warnings(&self) -> Vec<Line> {
        let warning = self.player.settings.warning.lock().unwrap_or_else(PoisonError::into_inner);
        self.player
            .trouble()
            .into_iter()
            .chain(self.player.recent_notice())
            .chain(warning.lines())
            .map(Line::alert)
            .collect()
    }
}
