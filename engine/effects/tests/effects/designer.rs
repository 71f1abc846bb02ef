//! What is particular to the files of Cocos and Starling.

use emberline_effects::format::{Blend, Channel, Emitter};

use crate::imports::Folder;
use crate::samples::*;

fn emitter(name: &str, text: String) -> Emitter {
    Folder::new().file(name, text).emitters.remove(0)
}

#[test]
fn a_burst_emits_for_whole_frames() {
    let births = |name: &str, text: String| {
        let emit = emitter(name, text).emit;
        (emit.rate.range.low * emit.duration).round()
    };
    // 600 a second are 10 a frame.
    let keys = |duration: &str| format!("maxParticles=1200 duration={duration}");
    for (duration, cocos) in [("0", 10.0), ("0.001", 10.0), ("0.01", 10.0), ("0.02", 20.0), ("0.1", 70.0)] {
        assert_eq!(births("x.plist", plist(&keys(duration))), cocos, "{duration}");
    }
    for (duration, starling) in [("0.01", 10.0), ("0.1", 60.0)] {
        assert_eq!(births("x.pex", pex(&keys(duration))), starling, "{duration}");
    }
    assert_eq!(emitter("x.plist", plist(&keys("-1"))).emit.duration, 0.0);
}

#[test]
fn a_clear_particle_whose_colour_is_not_multiplied_by_alpha_is_an_additive_glow() {
    let clear = "startColorAlpha=0 finishColorAlpha=0";
    for destination in [771, 1] {
        let text = plist(&format!("blendFuncSource=1 blendFuncDestination={destination} {clear}"));
        assert!(Folder::new().import("x.plist", &text).unwrap().notes[0].contains("additive glow"));
        let glow = emitter("x.plist", text);
        assert_eq!((glow.draw.blend, glow.animate.unwrap().color.alpha), (Blend::Add, Channel::default()));
    }
    // One that fades out, or that alpha does dim, is as it says.
    for keys in ["blendFuncSource=1 finishColorAlpha=0", clear] {
        let smoke = emitter("x.plist", plist(&format!("blendFuncDestination=771 {keys}")));
        assert_eq!(smoke.draw.blend, Blend::Alpha);
        assert_ne!(smoke.animate.unwrap().color.alpha, Channel::default());
    }
}
