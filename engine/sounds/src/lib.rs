//! Decodes sound files. A library checks its files with this, and a native viewer plays what it gives.

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::CodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

/// The most samples in a sound, which is nearly three minutes at 48 kHz.
const SAMPLES_MAX: usize = 1 << 23;

/// The rates that a sound may have. Browsers take no others.
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 3000..=384_000;

/// A sound as one channel, since it comes from one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// The samples in a second.
    pub sample_rate: u32,
    /// The mean of the file's channels at each moment, from −1 to 1.
    pub samples: Vec<f32>,
}

impl Sound {
    /// Decodes a WAV file, or an Ogg file of Vorbis. The error says, for people, why it is unusable.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        if !file.starts_with(b"RIFF") && !file.starts_with(b"OggS") {
            return Err("it is no WAV or Ogg file".into());
        }
        let unreadable = |error: Error| format!("it is no readable file of PCM, ADPCM or Vorbis: {error}");
        let stream = MediaSourceStream::new(Box::new(Cursor::new(file)), Default::default());
        let probed =
            symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
        let mut reader = probed.map_err(unreadable)?;

        let track = reader.default_track(TrackType::Audio).ok_or("it holds no sound")?;
        let track_id = track.id;
        let Some(CodecParameters::Audio(parameters)) = &track.codec_params else {
            return Err("it holds no sound".into());
        };
        let sample_rate = parameters.sample_rate.filter(|rate| SAMPLE_RATES.contains(rate));
        let sample_rate = sample_rate.ok_or("its sample rate is not from 3 to 384 kHz")?;
        let mut decoder =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default()).map_err(unreadable)?;

        let mut samples = Vec::new();
        let mut interleaved = Vec::<f32>::new();
        loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == track_id => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                // A program that writes to a pipe cannot go back to state the length, and so states too much.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
                Err(error) => return Err(unreadable(error)),
            };
            let decoded = decoder.decode(&packet).map_err(unreadable)?;
            decoded.copy_to_vec_interleaved(&mut interleaved);
            samples.extend(interleaved.chunks(decoded.num_planes().max(1)).map(mean));
            if samples.len() > SAMPLES_MAX {
                return Err(format!("it is past the limit of {SAMPLES_MAX} samples"));
            }
        }
        if samples.is_empty() {
            return Err("it holds no sound".into());
        }
        Ok(Self { sample_rate, samples })
    }

    /// How long it sounds.
    pub fn seconds(&self) -> f32 {
        self.samples.len() as f32 / self.sample_rate as f32
    }
}

/// A file of floats may hold anything, and one NaN would silence a whole mix.
fn mean(channels: &[f32]) -> f32 {
    let mean = channels.iter().sum::<f32>() / channels.len() as f32;
    if mean.is_nan() { 0.0 } else { mean.clamp(-1.0, 1.0) }
}

/// Returns a WAV file of 16-bit samples, with the channels of each moment side by side.
pub fn encode_wav(sample_rate: u32, channels: u16, samples: &[f32]) -> Vec<u8> {
    const SAMPLE_BYTES: u16 = 2;
    const PCM: u16 = 1;

    let moment_bytes = channels * SAMPLE_BYTES;
    let format = [
        &PCM.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &sample_rate.to_le_bytes(),
        &(sample_rate * u32::from(moment_bytes)).to_le_bytes(),
        &moment_bytes.to_le_bytes(),
        &(8 * SAMPLE_BYTES).to_le_bytes(),
    ];
    let data: Vec<_> =
        samples.iter().flat_map(|sample| ((sample * f32::from(i16::MAX)) as i16).to_le_bytes()).collect();
    let chunk = |name: &[u8], content: &[u8]| [name, &(content.len() as u32).to_le_bytes(), content].concat();
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunk(b"fmt ", &format.concat()), chunk(b"data", &data)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stereo_file_gives_the_mean_of_its_channels() {
        let sound = Sound::decode(&encode_wav(8000, 2, &[0.5, 0.0].repeat(4000))).unwrap();

        assert_eq!(sound.seconds(), 0.5);
        assert!(sound.samples.iter().all(|sample| (sample - 0.25).abs() < 1e-3));
    }

    #[test]
    fn a_file_that_is_no_sound_says_so() {
        assert_eq!(Sound::decode(b"ID3\x04").unwrap_err(), "it is no WAV or Ogg file");
        assert!(Sound::decode(b"OggS and no more").unwrap_err().starts_with("it is no readable file"));
        assert!(Sound::decode(&encode_wav(8000, 1, &[])).is_err());
    }
}
