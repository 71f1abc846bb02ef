//! What a console's overlays say, and where.

use std::sync::PoisonError;

use super::Console;
use super::keys::{HELP, HelpLine};
use crate::ui::overlay::card::{self, Line, Position};
use crate::ui::overlay::{Panel, TimelineBar};
use crate::ui::player::{CameraMode, Pick, Presence};

impl Console {
    /// Lays every overlay out. Later panels cover earlier ones.
    pub(super) fn lay_out_panels(&mut self) -> Vec<Panel> {
        let scale = self.scale;
        let mut panels = Vec::new();
        // The cards in the corners stay above the timeline.
        let mut corner_room = self.size;
        if let Some((bar, panel)) = TimelineBar::paint(&self.player.subscription.controls, self.size, scale) {
            corner_room[1] -= TimelineBar::height_pixels(scale);
            self.timeline_bar = bar;
            panels.push(panel);
        }
        let modes = self.mode_lines();
        let warnings = self.warning_lines();
        let cards = [
            card::paint(self.statistics.lines(&mut self.player), Position::TopLeft, corner_room, scale),
            card::paint(&modes, Position::TopRight, corner_room, scale),
            card::paint(&warnings, Position::BottomLeft, corner_room, scale),
            card::paint(&self.help_lines(), Position::Middle, self.size, scale),
        ];
        panels.extend(cards.into_iter().flatten());
        panels
    }

    fn help_lines(&self) -> Vec<Line> {
        if !self.is_help_open {
            return Vec::new();
        }
        HELP.iter().map(|HelpLine { keys, action }| Line::plain(format!("{keys:<14}{action}"))).collect()
    }

    /// The lines on the camera, the probes that change the picture, and the pick.
    fn mode_lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        if !self.has_had_input {
            lines.push(Line::dim("? shows the keys"));
        }
        match self.player.camera_controller.mode() {
            CameraMode::Fly => lines.push(Line::dim("flying")),
            CameraMode::Follow { owner, presence: Presence::Present } => {
                lines.push(Line::dim(format!("following owner {owner}")));
            }
            CameraMode::Follow { owner, .. } => lines.push(Line::alert(format!("waiting for owner {owner}"))),
            CameraMode::Orbit | CameraMode::Search(_) => {}
        }
        if self.player.is_chain_off {
            lines.push(Line::dim("no post-processing"));
        }
        if self.player.settings.probes.flat {
            lines.push(Line::alert("probe: flat"));
        }
        if self.player.settings.probes.no_depth {
            lines.push(Line::alert("probe: no depth"));
        }
        if let Some(pick) = &self.pick {
            lines.extend(self.pick_lines(pick));
        }
        lines
    }

    fn pick_lines(&self, pick: &Pick) -> [Line; 3] {
        let Pick { name, family, owner, position, distance } = pick;
        let owner_line = if *owner == 0 {
            Line::dim("no owner")
        } else if self.player.camera_controller.followed_owner() == Some(*owner) {
            Line::plain(format!("owner {owner}"))
        } else {
            Line::plain(format!("owner {owner}; T follows it"))
        };
        [
            Line::plain(format!("{name} ({family})")),
            Line::plain(format!("at {:.1}, {:.1}, {:.1}; {distance:.1} m away", position.x, position.y, position.z)),
            owner_line,
        ]
    }

    /// The lines on the connection's trouble, the latest notice, and the front end's own warning.
    fn warning_lines(&self) -> Vec<Line> {
        let front_end_warning = self.player.settings.warning.lock().unwrap_or_else(PoisonError::into_inner);
        let own_warnings = [self.player.trouble(), self.player.recent_notice()].into_iter().flatten();
        own_warnings.chain(front_end_warning.lines()).map(Line::alert).collect()
    }
}
