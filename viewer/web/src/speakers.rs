//! The page's own `Speakers`, of `speakers.js`, as Rust calls them.

use emberline_viewer::SoundCommand;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What plays a soundscape with Web Audio.
    #[wasm_bindgen(typescript_type = "import('../page/speakers.js').Speakers")]
    pub type Speakers;

    /// Whether the browser lets them play yet.
    #[wasm_bindgen(method, getter, js_name = canPlay)]
    pub fn can_play(this: &Speakers) -> bool;
    #[wasm_bindgen(method)]
    fn load(this: &Speakers, sound: &str, file: js_sys::Uint8Array);
    #[wasm_bindgen(method)]
    fn unload(this: &Speakers, sound: &str);
    #[wasm_bindgen(method)]
    fn start(this: &Speakers, voice: u32, sound: &str, gain: f32, pan: f32);
    #[wasm_bindgen(method)]
    fn adjust(this: &Speakers, voice: u32, gain: f32, pan: f32);
    #[wasm_bindgen(method)]
    fn stop(this: &Speakers, voice: u32);
}

impl Speakers {
    /// Carries out one command.
    pub fn run(&self, command: SoundCommand) {
        match command {
            SoundCommand::Load(sound, file) => self.load(&sound.to_string(), file[..].into()),
            SoundCommand::Unload(sound) => self.unload(&sound.to_string()),
            SoundCommand::Start { voice, sound, mix } => self.start(voice, &sound.to_string(), mix.gain, mix.pan),
            SoundCommand::Adjust(voice, mix) => self.adjust(voice, mix.gain, mix.pan),
            SoundCommand::Stop(voice) => self.stop(voice),
        }
    }
}
