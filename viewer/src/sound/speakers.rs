//! The machine's own sound output.
//!
//! On Linux that is a PulseAudio or PipeWire server, spoken to over its socket. ALSA, which kira would use, must be linked,
//! and the program would then not start on a machine that lacks it.

use std::sync::mpsc;

use super::soundscape::SoundCommand;

/// The most lists of commands that wait. Past it the output has stalled, and is given up.
const WAITING_MAX: usize = 1024;

/// A thread that opens the output, decodes files and mixes them, so that no picture waits for any of that.
#[derive(Debug)]
pub(crate) struct Speakers(mpsc::SyncSender<Vec<SoundCommand>>);

impl Speakers {
    pub(crate) fn start() -> Self {
        let (sender, receiver) = mpsc::sync_channel(WAITING_MAX);
        std::thread::spawn(move || {
            if let Err(error) = play(receiver.iter().flatten()) {
                tracing::info!("going on in silence, with no sound output: {error}");
            }
        });
        Self(sender)
    }

    /// Returns false once there is no output to carry commands out.
    pub(crate) fn send(&self, commands: Vec<SoundCommand>) -> bool {
        self.0.try_send(commands).is_ok()
    }
}

#[cfg(target_os = "linux")]
fn play(commands: impl Iterator<Item = SoundCommand>) -> Result<(), pulseaudio::ClientError> {
    use pulseaudio::protocol::{self, stream::BufferAttr};
    use pulseaudio::{AsPlaybackSource, Client};

    use super::mixer::{Mixer, OfflineMixer};

    const MOMENT_BYTES: usize = OfflineMixer::CHANNELS as usize * size_of::<f32>();
    /// The server holds a 25th of a second. Left to itself it would hold two seconds, and each sound would be that late.
    const BUFFER_BYTES: u32 = OfflineMixer::SAMPLE_RATE / 25 * MOMENT_BYTES as u32;

    let (mut mixer, mut output) = Mixer::with_output();
    let fill = move |buffer: &mut [u8]| {
        let samples = output.render(buffer.len() / MOMENT_BYTES);
        buffer[..samples.len()].copy_from_slice(&samples);
        samples.len()
    };
    let parameters = protocol::PlaybackStreamParams {
        sample_spec: protocol::SampleSpec {
            format: protocol::SampleFormat::Float32Le,
            channels: OfflineMixer::CHANNELS as u8,
            sample_rate: OfflineMixer::SAMPLE_RATE,
        },
        channel_map: protocol::ChannelMap::stereo(),
        sink_name: Some(protocol::DEFAULT_SINK.to_owned()),
        buffer_attr: BufferAttr { target_length: BUFFER_BYTES, ..Default::default() },
        flags: protocol::stream::StreamFlags { adjust_latency: true, ..Default::default() },
        ..Default::default()
    };
    let client = Client::from_env(c"Emberline")?;
    let _stream = pollster::block_on(client.create_playback_stream(parameters, fill.as_playback_source()))?;
    for command in commands {
        mixer.run(command);
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn play(commands: impl Iterator<Item = SoundCommand>) -> Result<(), kira::backend::cpal::Error> {
    let mut mixer = super::mixer::Mixer::<kira::backend::cpal::CpalBackend>::new()?;
    for command in commands {
        mixer.run(command);
    }
    Ok(())
}
