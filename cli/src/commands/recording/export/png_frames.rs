//! Exports a recording as a folder of numbered PNG files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use emberline_recording::Recording;

use super::pictures::{DEFAULT_FPS, DrawnPicture, ExportPictureFlags, draw_pictures};
use crate::process::output;
use crate::recordings::TickSpan;
use crate::viewing::screenshot::write_png;

pub(super) fn export(recording: &Recording, ticks: TickSpan, flags: &ExportPictureFlags, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let fps = flags.fps.unwrap_or(DEFAULT_FPS);
    let save = |picture: DrawnPicture| write_png(picture.image, &frame_path(folder, picture.number));
    let count = draw_pictures(recording, ticks, flags, fps, save)?;
    remove_frames_from(folder, count)?;
    output::line(format_args!("wrote {count} frames to {}", folder.display()))
}

/// Removes the frames of an earlier, longer export, from number `first` on.
fn remove_frames_from(folder: &Path, first: u64) -> Result<()> {
    for number in first.. {
        let path = frame_path(folder, number);
        if !path.is_file() {
            break;
        }
        std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(())
}

fn frame_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number:06}.png"))
}
