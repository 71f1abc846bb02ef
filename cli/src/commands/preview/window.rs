//! A preview in a window: it plays the effect again and again, and reloads it when it is saved.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use emberline_daemon::{Config, Daemon};
use emberline_proto::v1;
use emberline_sdk::{Client, Event};
use emberline_viewer::Settings;
use tokio::runtime::Runtime;
use tokio::task::block_in_place;

use super::framing::scenario_above_floor;
use super::scenario::{Scenario, ScenarioFlags};
use crate::effects::{SoloEffect, SoloEffectFlags, Watcher};
use crate::viewing::flags::{PictureFlags, RunFlags};
use crate::viewing::{LocalDaemon, Screen, ViewerSession};

/// An effect that has ended is started again only once in this many frames.
const RESTART_PERIOD_FRAMES: u32 = 24;
/// A sixtieth of a second.
const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

/// Plays `solo`, which `effect_flags` named, until the window is closed.
pub(super) fn play(
    effect_flags: SoloEffectFlags,
    scenario_flags: ScenarioFlags,
    solo: SoloEffect,
    screen: Screen,
    settings: Settings,
    picture: &PictureFlags,
) -> Result<()> {
    let runtime = Runtime::new()?;
    let watcher = Watcher::start(effect_flags.paths_to_watch(&solo))?;
    let local = runtime.block_on(LocalDaemon::start(Config::new(solo.library.clone())))?;
    let title = &format!("{} – Emberline", solo.spawn.effect);

    let scenario = scenario_above_floor(&solo, &scenario_flags)?;
    let game = PreviewGame {
        effect_flags,
        scenario_flags,
        playing: Revision { solo, scenario },
        watcher,
        warning: settings.warning.clone(),
    };
    let session = ViewerSession { screen, title, settings, connection: None, picture, run: &RunFlags::default() };
    local.view(&runtime, session, |client, daemon| game.run(client, daemon))
}

/// The effect as it was at one save.
struct Revision {
    solo: SoloEffect,
    scenario: Scenario,
}

/// The game server of a preview.
struct PreviewGame {
    effect_flags: SoloEffectFlags,
    scenario_flags: ScenarioFlags,
    /// The last revision that was good.
    playing: Revision,
    watcher: Watcher,
    /// What is wrong with the files as they are now, which the window shows. It is empty if nothing is.
    warning: Arc<Mutex<String>>,
}

impl PreviewGame {
    async fn run(mut self, client: Client, daemon: Arc<Daemon>) -> Result<()> {
        let mut timer = tokio::time::interval(FRAME_PERIOD);
        let monitor = daemon.monitor();
        for frame in 0.. {
            let has_reloaded = tokio::select! {
                _ = timer.tick() => false,
                () = self.watcher.saved() => block_in_place(|| self.reload()),
            };
            let Revision { solo, scenario } = &self.playing;
            if has_reloaded {
                daemon.set_library(solo.library.clone());
                client.send(Event::kill(solo.spawn.id))?;
            }
            let has_ended = monitor.status().stages.iter().all(|stage| stage.simulation.instances == 0);
            if has_reloaded || (has_ended && frame % RESTART_PERIOD_FRAMES == 0) {
                for event in scenario.start_events(frame) {
                    client.send(event)?;
                }
            } else if !has_ended && scenario.moves() {
                client.send(v1::Event::from(scenario.pose(frame)))?;
            }
            // A move or a kill is refused if the effect has just ended, which is no fault.
            client.take_refusals();
        }
        Ok(())
    }

    /// Reads the files again, and returns whether there is a new revision to play.
    fn reload(&mut self) -> bool {
        let revision = match self.read() {
            Ok(revision) => revision,
            Err(error) => {
                let warning = format!("{error:#}\nthe last good version is playing");
                let previous_warning = self.replace_warning(warning.clone());
                if warning != previous_warning {
                    tracing::warn!("{}", warning.replace('\n', "; "));
                }
                return false;
            }
        };
        self.replace_warning(String::new());
        if revision.solo.library.digest() == self.playing.solo.library.digest() {
            return false;
        }
        self.watcher.extend(self.effect_flags.paths_to_watch(&revision.solo));
        tracing::info!("reloaded {}", revision.solo.spawn.effect);
        self.playing = revision;
        true
    }

    fn read(&self) -> Result<Revision> {
        let solo = self.effect_flags.load()?;
        let scenario = scenario_above_floor(&solo, &self.scenario_flags)?;
        // The first frame is tried, since `--set` and `--script` may name what is no longer there.
        scenario.play(&solo, 0, |_, _| {})?;
        Ok(Revision { solo, scenario })
    }

    /// Shows a warning in the window, and returns the one that was there.
    fn replace_warning(&self, warning: String) -> String {
        let mut shown = self.warning.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *shown, warning)
    }
}
