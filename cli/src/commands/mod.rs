//! The list of commands, and one module for each. To add a command, add a module, a variant and its arm in `run`.

mod bench;
mod check;
mod config;
mod crowd;
#[cfg(feature = "viewer")]
mod demo;
mod import;
mod inspect;
mod keys;
mod pack;
#[cfg(feature = "viewer")]
mod preview;
mod promote;
mod recording;
#[cfg(feature = "viewer")]
mod replay;
mod send;
mod serve;
mod starter;
mod token;
#[cfg(feature = "viewer")]
mod view;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use emberline_effects::format::EffectFile;

use crate::process::output;

/// Game effects, simulated once and streamed to any number of viewers.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 success, 1 failure, 2 wrong usage.")]
pub enum Command {
    /// Run a daemon, a scripted game, a viewer and the dashboard together
    #[cfg(feature = "viewer")]
    Demo(demo::Arguments),
    /// Run the daemon
    Serve(serve::Arguments),
    /// Check the daemon's settings, and print what the file, the environment and the flags come to
    Config(serve::Arguments),
    /// Mint an access token
    Token(token::Arguments),
    /// List, rotate or retire the keys that sign tokens
    Keys(keys::Arguments),
    /// Play a file of JSON-line events to a stage
    Send(send::Arguments),
    /// Watch a stage
    #[cfg(feature = "viewer")]
    View(view::Arguments),
    /// Play a recording, with a timeline
    #[cfg(feature = "viewer")]
    Replay(replay::Arguments),
    /// Look into, check, repair, cut or export a recording
    #[command(subcommand)]
    Recording(recording::Tool),
    /// Play one effect, with the camera fitted to it
    #[cfg(feature = "viewer")]
    Preview(preview::Arguments),
    /// Print an effect's decoded particles as JSON lines
    Inspect(inspect::Arguments),
    /// Validate effect files, folders of them, or packs
    Check(check::Arguments),
    /// Convert effects of other tools, such as Unity, Godot or Effekseer, to TOML
    Import(import::Arguments),
    /// Bake a folder of effects into one file
    Pack(pack::Arguments),
    /// Check a pack, and put it in place of the one that daemons serve
    Promote(promote::Arguments),
    /// Print a starter effect's TOML, or list the starter effects
    Starter(starter::Arguments),
    /// Print the effect format's JSON Schema
    Schema,
    /// Measure the product beside its baselines
    Bench(bench::Arguments),
    /// Load a daemon of your own with viewers that decode and do not draw
    Crowd(crowd::Arguments),
    /// Print a shell's completion script
    Completions {
        /// The shell that the script is for
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Whether the command starts the log itself, because the log's format is among its settings.
    pub fn starts_its_own_log(&self) -> bool {
        matches!(self, Self::Serve(_) | Self::Config(_))
    }

    pub fn run(self) -> Result<()> {
        match self {
            #[cfg(feature = "viewer")]
            Self::Demo(arguments) => demo::run(arguments),
            Self::Serve(arguments) => serve::run(arguments),
            Self::Config(arguments) => config::run(arguments),
            Self::Token(arguments) => token::run(arguments),
            Self::Keys(arguments) => keys::run(arguments),
            Self::Send(arguments) => send::run(arguments),
            #[cfg(feature = "viewer")]
            Self::View(arguments) => view::run(arguments),
            #[cfg(feature = "viewer")]
            Self::Replay(arguments) => replay::run(arguments),
            Self::Recording(tool) => recording::run(tool),
            #[cfg(feature = "viewer")]
            Self::Preview(arguments) => preview::run(arguments),
            Self::Inspect(arguments) => inspect::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Import(arguments) => import::run(arguments),
            Self::Pack(arguments) => pack::run(arguments),
            Self::Promote(arguments) => promote::run(arguments),
            Self::Starter(arguments) => starter::run(arguments),
            Self::Schema => output::line(EffectFile::schema().trim_end()),
            Self::Bench(arguments) => bench::run(arguments),
            Self::Crowd(arguments) => crowd::run(arguments),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // `generate` panics if it cannot write, so it writes to memory and not to a pipe that may be closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "emberline", &mut script);
    output::line(String::from_utf8(script)?.trim_end())
}
