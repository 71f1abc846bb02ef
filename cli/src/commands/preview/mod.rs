//! `emberline preview`: plays one effect by itself, in a window or to a screenshot, or draws a whole folder.
//!
//! # How it works
//! 1. A [`scenario`] gives the effect what it needs to show itself: a path to move along, a height, a beach.
//! 2. That is played once without drawing, to find where the effect goes, and the camera is fitted to it ([`framing`]).
//! 3. It is played again: in a [`window`], over and over, or up to one frame that is drawn as a [`still`].
//!
//! For a folder, each effect's still becomes a tile of one [`sheet`].

mod framing;
mod scenario;
mod sheet;
mod still;
mod window;

use std::path::Path;

use anyhow::{Result, ensure};
use emberline_effects::Library;
use emberline_images::without_plain_mipmaps;
use emberline_viewer::{Error, Settings};

use self::sheet::Sheet;
use self::still::{Shot, ShotFlags, StillCamera};
use crate::effects::SoloEffectFlags;
use crate::viewing::flags::{PictureFlags, RunFlags, parse_size};
use crate::viewing::{Screen, print_findings, screenshot};

const DEFAULT_SCREENSHOT: &str = "emberline-preview.png";

#[derive(clap::Args)]
#[command(mut_arg("effect", |effect| effect.help(EFFECT_HELP)))]
pub struct Arguments {
    #[command(flatten)]
    effect: SoloEffectFlags,
    #[command(flatten)]
    shot: ShotFlags,
    #[command(flatten)]
    picture: PictureFlags,
    /// The size in pixels of each effect's picture on the contact sheet of a folder
    #[arg(long, value_name = "WxH", default_value = "320x240", value_parser = parse_size)]
    tile: [u32; 2],
}

const EFFECT_HELP: &str = "A starter effect's name, an effect file, a name in the pack that --library gives, or a folder \
                           to make a contact sheet of";

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { effect, shot: shot_flags, picture, tile } = arguments;
    let path = picture.screenshot.as_deref().unwrap_or(Path::new(DEFAULT_SCREENSHOT));
    if let Some(folder) = effect.folder() {
        let loader = effect.load_folder(folder)?;
        let sheet = Sheet::of(folder, &loader, tile)?;
        check_is_no_texture(path, &sheet.library)?;
        return screenshot::save(sheet.draw(&effect, &shot_flags, &picture)?, path);
    }

    let solo = effect.load()?;
    check_is_no_texture(path, &solo.library)?;
    let shot = Shot::plan(&solo, &shot_flags, picture.size)?;
    let wants_window = shot_flags.frame.is_none() && picture.screenshot.is_none();
    if wants_window {
        let settings = Settings { orbit: Some(shot.orbit), background: shot_flags.background, ..Settings::default() };
        match Screen::open(&RunFlags::default()) {
            Err(Error::Window(cause)) => tracing::info!("{cause}, so the preview saves a screenshot"),
            opened => return window::play(effect, shot_flags.scenario, solo, opened?, settings, &picture),
        }
    }
    let still = StillCamera::new(&picture, picture.size)?.take(&solo, &shot)?;
    print_findings(&still.findings)?;
    screenshot::save(still.picture, path)
}

/// A screenshot is often named after its effect, and so is the effect's texture.
fn check_is_no_texture(screenshot: &Path, library: &Library) -> Result<()> {
    if screenshot.is_file()
        && let Ok(old_content) = std::fs::read(screenshot)
    {
        // An import may have marked its copy of a texture.
        let old_content = without_plain_mipmaps(&old_content);
        let is_texture = library.assets().any(|(_, content)| without_plain_mipmaps(content) == old_content);
        ensure!(!is_texture, "{} is a texture of the effect; give the screenshot another name", screenshot.display());
    }
    Ok(())
}
