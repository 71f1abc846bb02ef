//! What is particular to the files of Cocos and Starling.

use emberline_effects::format::{Blend, Channel};

use crate::sample_folder::SampleFolder;
use crate::samples::{pex, plist};

#[test]
fn a_burst_emits_for_whole_frames() {
    let folder = SampleFolder::new();
    let births = |name: &str, text: String| {
        let emit = folder.emitter(name, text).emit;
        (emit.rate.range.low * emit.duration).round()
    };
    // With a life of 2 s these are 600 a second, and so 10 a frame.
    let keys = |duration: &str| format!("maxParticles=1200 duration={duration}");
    for (duration, in_cocos) in [("0", 10.0), ("0.001", 10.0), ("0.01", 10.0), ("0.02", 20.0), ("0.1", 70.0)] {
        assert_eq!(births("x.plist", plist(&keys(duration))), in_cocos, "{duration}");
    }
    for (duration, in_starling) in [("0.01", 10.0), ("0.1", 60.0)] {
        assert_eq!(births("x.pex", pex(&keys(duration))), in_starling, "{duration}");
    }
    assert_eq!(folder.emitter("x.plist", plist(&keys("-1"))).emit.duration, 0.0);
}

#[test]
fn a_clear_particle_whose_colour_is_not_multiplied_by_alpha_is_an_additive_glow() {
    let folder = SampleFolder::new();
    let clear = "startColorAlpha=0 finishColorAlpha=0";
    // In OpenGL's numbers, 1 is "one" and 771 is "one minus the source's alpha".
    for destination in [771, 1] {
        let text = plist(&format!("blendFuncSource=1 blendFuncDestination={destination} {clear}"));
        assert!(folder.notes("x.plist", &text)[0].contains("additive glow"));
        let glow = folder.emitter("x.plist", text);
        assert_eq!(glow.draw.blend, Blend::Add);
        assert_eq!(glow.animate.unwrap().color.alpha, Channel::default());
    }
    // One that fades out, or that alpha does dim, is as it says.
    for keys in ["blendFuncSource=1 finishColorAlpha=0", clear] {
        let smoke = folder.emitter("x.plist", plist(&format!("blendFuncDestination=771 {keys}")));
        assert_eq!(smoke.draw.blend, Blend::Alpha);
        assert_ne!(smoke.animate.unwrap().color.alpha, Channel::default());
    }
}
