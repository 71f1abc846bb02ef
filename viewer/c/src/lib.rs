//! The viewer's C interface. `include/emberline_viewer.h` is generated from this crate, with its doc comments.
//!
//! # How it works
//! Each exported function checks its arguments, and calls [`Vertices`] inside `guarded`, which lets no error or panic
//! cross into C. A frame is one call, and all its lists stay in the viewer, so C frees nothing but the viewer itself. The
//! types of the parameters leave the null checks to the compiler, as those of the sender's interface do.
#![expect(unsafe_code, reason = "it exports symbols, and reads C's strings")]

mod arguments;
mod batch;
mod change;
mod frame;
mod lent;
mod options;
mod result;
mod shot;
mod sound;
mod texts;
mod vertex;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use emberline_viewer::embed::{Options, Vertices};

pub use self::arguments::EmberlineViewerText;
use self::arguments::non_null;
pub use self::batch::EMBERLINE_VIEWER_TEXTURES_MAX;
pub use self::frame::EmberlineViewerFrame;
use self::lent::Lent;
use self::options::view_settings;
pub use self::options::{EmberlineViewerOptions, EmberlineViewerPlay, EmberlineViewerPose};
pub use self::result::EmberlineViewerResult;
use self::result::{Failure, guarded, last_error};
pub use self::shot::EmberlineViewerShot;

/// An engine's view of one stage.
pub struct EmberlineViewer {
    vertices: Vertices,
    lent: Lent,
}

/// Says why this thread's last failed call failed. The text lasts until another call fails.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_last_error() -> *const c_char {
    last_error()
}

/// Makes a viewer, which connects and reconnects in the background. `options` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_connect(
    url: EmberlineViewerText,
    options: Option<&EmberlineViewerOptions>,
    viewer: Option<&mut MaybeUninit<*mut EmberlineViewer>>,
) -> EmberlineViewerResult {
    guarded(|| {
        // A call that fails leaves null, which is safe to close.
        let viewer = non_null("viewer", viewer)?.write(std::ptr::null_mut());
        let settings = options.map_or_else(|| Ok(Options::default()), EmberlineViewerOptions::to_options)?;
        let mut vertices = Vertices::connect(url.read("url")?, settings)?;
        vertices.set_has_speakers(options.is_some_and(|options| options.has_speakers));
        *viewer = Box::into_raw(Box::new(EmberlineViewer { vertices, lent: Lent::default() }));
        Ok(())
    })
}

/// Closes and frees a viewer, which may be null. It says goodbye to the daemon, and waits for its own threads to end.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_close(viewer: Option<Box<EmberlineViewer>>) {
    guarded(|| {
        if let Some(viewer) = viewer {
            viewer.vertices.close();
        }
        Ok(())
    });
}

/// Moves time on, and gives all that there is to draw and to hear. A call that fails leaves an empty frame.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_frame(
    viewer: Option<&mut EmberlineViewer>,
    shot: Option<&EmberlineViewerShot>,
    frame: Option<&mut MaybeUninit<EmberlineViewerFrame>>,
) -> EmberlineViewerResult {
    guarded(|| {
        let frame = non_null("frame", frame)?.write(EmberlineViewerFrame::default());
        let EmberlineViewer { vertices, lent } = non_null("viewer", viewer)?;
        let (shot, host) = non_null("shot", shot)?.read()?;
        let picture = lent.lend_picture(&vertices.draw_list(shot, &host)?);
        *frame = lent.lend_news(vertices, picture);
        Ok(())
    })
}

/// Says that the engine has lost all the viewer's textures and programs, as with its graphics context. They come again.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_forget_resources(viewer: Option<&mut EmberlineViewer>) -> EmberlineViewerResult {
    guarded(|| {
        non_null("viewer", viewer)?.vertices.forget_resources();
        Ok(())
    })
}

/// Replaces the `layers` and the `range_scale` of the viewer's options.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_set_view(
    viewer: Option<&mut EmberlineViewer>,
    layers: u64,
    range_scale: f32,
) -> EmberlineViewerResult {
    guarded(|| {
        non_null("viewer", viewer)?.vertices.set_view(view_settings(layers, range_scale)?);
        Ok(())
    })
}

/// Puts all that follows a hosted owner at the engine's own pose for it. A null pose goes back to the stream's.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_set_owner_pose(
    viewer: Option<&mut EmberlineViewer>,
    owner: u64,
    pose: Option<&EmberlineViewerPose>,
) -> EmberlineViewerResult {
    guarded(|| {
        let pose = pose.map(EmberlineViewerPose::read).transpose()?;
        non_null("viewer", viewer)?.vertices.set_owner_pose(owner, pose);
        Ok(())
    })
}

/// Plays a preloaded effect from the next frame on. If the game server then spawns it with the same key, the two are one.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_play(
    viewer: Option<&mut EmberlineViewer>,
    play: Option<&EmberlineViewerPlay>,
) -> EmberlineViewerResult {
    guarded(|| {
        let play = non_null("play", play)?.read()?;
        Ok(non_null("viewer", viewer)?.vertices.play(play)?)
    })
}

/// Moves what `emberline_viewer_play` has started with a key.
#[unsafe(no_mangle)]
pub extern "C" fn emberline_viewer_move_play(
    viewer: Option<&mut EmberlineViewer>,
    key: u64,
    pose: Option<&EmberlineViewerPose>,
) -> EmberlineViewerResult {
    guarded(|| {
        let (position, rotation) = non_null("pose", pose)?.read_precisely()?;
        if non_null("viewer", viewer)?.vertices.move_play(key, position, rotation) {
            return Ok(());
        }
        let message = format!("no local play has the key {key}, or the pose is outside the world");
        Err(Failure { code: EmberlineViewerResult::NotPlayed, message })
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_header_is_what_cbindgen_makes_of_this_crate() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
        let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
        let mut generated = Vec::new();
        builder.generate().unwrap().write(&mut generated);

        let header = folder.join("include/emberline_viewer.h");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&header, &generated).unwrap();
        }
        let is_current = std::fs::read(header).unwrap() == generated;
        assert!(is_current, "the header is out of date; run this test with UPDATE_GENERATED=1");
    }
}
