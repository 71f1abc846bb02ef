//! A preview in a window: it plays the effect again and again, and reloads it when it is saved.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use emberline_daemon::{Config, Daemon};
use emberline_proto::v1;
use emberline_sdk::{Client, Event};
use emberline_viewer::{Orbit, Settings};
use tokio::runtime::Runtime;
use tokio::task::block_in_place;

use super::{rehearsal_of, rehearse};
use crate::effects::{Chosen, Solo};
use crate::rehearsal::{Rehearsal, Staging};
use crate::viewing::{Drawing, Local, Running, Screen, Show};
use crate::watcher::Watcher;

/// How often it looks whether the effect has ended, to play it again, in frames.
const REPLAY_POLL: u32 = 24;
const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

/// The game server of a preview.
struct Director {
    chosen: Chosen,
    staging: Staging,
    /// The last version that was good.
    solo: Solo,
    rehearsal: Rehearsal,
    watcher: Watcher,
    /// What is wrong with the files as they are now.
    fault: Arc<Mutex<String>>,
}

pub fn play(
    chosen: Chosen,
    staging: Staging,
    solo: Solo,
    screen: Screen,
    orbit: Orbit,
    drawing: &Drawing,
) -> Result<()> {
    let runtime = Runtime::new()?;
    let watcher = Watcher::start(chosen.paths_to_watch(&solo))?;
    let local = runtime.block_on(Local::start(Config::new(solo.library.clone())))?;
    let title = &format!("{} – Emberline", solo.spawn.effect);
    let (running, settings) = (
        &Running { headless: false, seconds: None, json: false },
        Settings { orbit: Some(orbit), ..Settings::default() },
    );
    let (rehearsal, fault) = (rehearsal_of(&solo, &staging)?, settings.warning.clone());
    let director = Director { chosen, staging, solo, rehearsal, watcher, fault };
    local.show(&runtime, Show { screen, title, settings, linking: None, drawing, running }, |client, daemon| {
        director.run(client, daemon)
    })
}

impl Director {
    async fn run(mut self, client: Client, daemon: Arc<Daemon>) -> Result<()> {
        let (mut frames, monitor) = (tokio::time::interval(FRAME_PERIOD), daemon.monitor());
        for frame in 0.. {
            let reloaded = tokio::select! {
                _ = frames.tick() => false,
                () = self.watcher.saved() => block_in_place(|| self.reload()),
            };
            if reloaded {
                daemon.set_library(self.solo.library.clone());
                client.send(Event::kill(self.solo.spawn.id))?;
            }
            let ended = monitor.status().stages.iter().all(|stage| stage.instances == 0);
            if reloaded || (ended && frame % REPLAY_POLL == 0) {
                self.rehearsal.start(frame).into_iter().try_for_each(|event| client.send(event).map(drop))?;
            } else if !ended && self.rehearsal.moves() {
                client.send(v1::Event::from(self.rehearsal.pose(frame)))?;
            }
            client.take_refusals();
        }
        Ok(())
    }

    /// Reads the files, and tries the first frame, since `--set` and `--script` may name what is no longer there.
    fn read(&self) -> Result<(Solo, Rehearsal)> {
        let solo = self.chosen.load()?;
        let rehearsal = rehearsal_of(&solo, &self.staging)?;
        rehearse(&solo, &rehearsal, 0, |_, _| {})?;
        Ok((solo, rehearsal))
    }

    /// Returns whether there is a new version to play.
    fn reload(&mut self) -> bool {
        let read = self.read();
        let fault =
            read.as_ref().err().map(|error| format!("{error:#}\nthe last good version is playing")).unwrap_or_default();
        let before = std::mem::replace(&mut *self.fault.lock().unwrap_or_else(PoisonError::into_inner), fault.clone());
        match read {
            Ok((solo, rehearsal)) if solo.library.digest() != self.solo.library.digest() => {
                self.watcher.extend(self.chosen.paths_to_watch(&solo));
                tracing::info!("reloaded {}", solo.spawn.effect);
                (self.solo, self.rehearsal) = (solo, rehearsal);
                true
            }
            Err(_) if fault != before => {
                tracing::warn!("{}", fault.replace('\n', "; "));
                false
            }
            _ => false,
        }
    }
}
