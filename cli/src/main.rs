//! The `emberline` command: arguments and printing. Standard output is for results, and standard error for the rest.

mod commands;
mod effects;
mod logging;
mod output;
mod progress;
mod recordings;
#[cfg(feature = "viewer")]
mod rehearsal;
mod reloading;
mod scale;
mod settings;
mod shelves;
mod signal;
#[cfg(feature = "viewer")]
mod viewing;
mod watcher;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Game effects, simulated once and streamed to any number of viewers.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 success, 1 failure, 2 wrong usage.")]
enum Command {
    /// Run a daemon, a scripted game, a viewer and the dashboard together
    #[cfg(feature = "viewer")]
    Demo(commands::demo::Arguments),
    /// Run the daemon
    Serve(commands::serve::Arguments),
    /// Check the daemon's settings, and print what the file, the environment and the flags come to
    Config(commands::serve::Arguments),
    /// Mint an access token
    Token(commands::token::Arguments),
    /// List, rotate or retire the keys that sign tokens
    Keys(commands::token::KeyArguments),
    /// Play a file of JSON-line events to a stage
    Send(commands::send::Arguments),
    /// Watch a stage
    #[cfg(feature = "viewer")]
    View(commands::view::Arguments),
    /// Play a recording, with a timeline
    #[cfg(feature = "viewer")]
    Replay(commands::replay::Arguments),
    /// Look into, check, repair, cut or export a recording
    #[command(subcommand)]
    Recording(commands::recording::Tool),
    /// Play one effect, with the camera fitted to it
    #[cfg(feature = "viewer")]
    Preview(commands::preview::Arguments),
    /// Print an effect's decoded particles as JSON lines
    Inspect(commands::inspect::Arguments),
    /// Validate effect files, folders of them, or packs
    Check(commands::check::Arguments),
    /// Convert Effekseer, libGDX, Cocos or Starling effects to TOML
    Import(commands::import::Arguments),
    /// Bake a folder of effects into one file
    Pack(commands::pack::Arguments),
    /// Check a pack, and put it in place of the one that daemons serve
    Promote(commands::pack::Promotion),
    /// Print a starter effect's TOML, or list the starter effects
    Starter(commands::starter::Arguments),
    /// Print the effect format's JSON Schema
    Schema,
    /// Measure the product beside its baselines
    Bench(commands::bench::Arguments),
    /// Load a daemon of your own with viewers that decode and do not draw
    Crowd(commands::bench::Crowd),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "emberline", &mut script);
    output::line(String::from_utf8(script)?.trim_end())
}

/// An error of usage quotes the argument, which may be a URL with a token.
fn without_tokens(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    for kind in [ContextKind::InvalidValue, ContextKind::InvalidArg, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(text)) = error.get(kind)
            && let Some(at) = text.to_ascii_lowercase().find("token=")
        {
            error.insert(kind, ContextValue::String(format!("{}token=…", &text[..at])));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| without_tokens(error).exit());
    if !matches!(command, Command::Serve(_) | Command::Config(_)) {
        logging::start(Default::default());
    }
    let outcome = match command {
        #[cfg(feature = "viewer")]
        Command::Demo(arguments) => commands::demo::run(arguments),
        Command::Serve(arguments) => commands::serve::run(arguments),
        Command::Config(arguments) => commands::serve::show_settings(arguments),
        Command::Completions { shell } => completions(shell),
        Command::Token(arguments) => commands::token::run(arguments),
        Command::Keys(arguments) => commands::token::keys(arguments),
        Command::Send(arguments) => commands::send::run(arguments),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => commands::view::run(arguments),
        #[cfg(feature = "viewer")]
        Command::Preview(arguments) => commands::preview::run(arguments),
        #[cfg(feature = "viewer")]
        Command::Replay(arguments) => commands::replay::run(arguments),
        Command::Recording(tool) => commands::recording::run(tool),
        Command::Inspect(arguments) => commands::inspect::run(arguments),
        Command::Check(arguments) => commands::check::run(arguments),
        Command::Import(arguments) => commands::import::run(arguments),
        Command::Pack(arguments) => commands::pack::run(arguments),
        Command::Promote(arguments) => commands::pack::promote(arguments),
        Command::Starter(arguments) => commands::starter::run(arguments),
        Command::Schema => output::line(emberline_effects::format::EffectFile::schema().trim_end()),
        Command::Crowd(arguments) => commands::bench::crowd(arguments),
        Command::Bench(arguments) => commands::bench::run(arguments),
    };
    match outcome {
        Err(error) if !output::reader_left(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
