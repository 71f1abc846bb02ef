//! A daemon in the viewer's own process, as `demo` and `preview` use.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use emberline_daemon::{Config, Daemon};
use emberline_dashboard::Dashboard;
use emberline_sdk::{Client, Options};
use emberline_transport::Url;
use tokio::runtime::Runtime;

use super::session::ViewerSession;

/// A daemon on free loopback ports, with its dashboard.
pub struct LocalDaemon {
    daemon: Daemon,
    dashboard: Dashboard,
    /// A game server's connection to the daemon.
    pub client: Client,
}

impl LocalDaemon {
    pub async fn start(config: Config) -> Result<Self> {
        let daemon = Daemon::start(config)?;
        let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await?;
        let client = Client::connect(&daemon.url().to_string(), Options::named("local")).await?;
        Ok(Self { daemon, dashboard, client })
    }

    /// Views the stage while `game` plays on it, and then stops everything.
    pub fn view<Game>(
        self,
        runtime: &Runtime,
        session: ViewerSession<'_>,
        game: impl FnOnce(Client, Arc<Daemon>) -> Game,
    ) -> Result<()>
    where
        Game: Future<Output = Result<()>> + Send + 'static,
    {
        tracing::info!("more viewers can join at {}", self.daemon.url());
        tracing::info!("a browser can watch at {}", self.dashboard.view_url(Url::DEFAULT_STAGE));
        tracing::info!("the dashboard is at {}", self.dashboard.url());
        let daemon = Arc::new(self.daemon);
        let game_task = runtime.spawn(game(self.client, daemon.clone()));
        let viewed = session.view(runtime, &daemon.url());
        game_task.abort();

        runtime.block_on(async {
            // A game that was still playing is cancelled, and one that ended by itself has failed.
            let played = game_task.await.unwrap_or(Ok(()));
            let stages = daemon.monitor().status().stages;
            let recording_error = stages.into_iter().find_map(|stage| stage.recorded.error);
            // The daemon is stopped before any error is returned, so that its recording is finished.
            let daemon = Arc::into_inner(daemon).context("the game has outlived its task")?;
            daemon.stop().await;
            viewed?;
            played?;
            if let Some(cause) = recording_error {
                bail!("the recording is cut: {cause}");
            }
            Ok(())
        })
    }
}
