//! Prints the bits a particle-tick that meshoptimizer's vertex codec takes for `instances.bin`, which `bench inputs` writes.

use std::error::Error;

const INSTANCE_BYTES: usize = 16;
/// The codec's highest level of compression.
const LEVEL: i32 = 3;
/// The version of the codec's format that has levels.
const FORMAT_VERSION: i32 = 1;

type Instance = [u8; INSTANCE_BYTES];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the file")?;
    let file = std::fs::read(path)?;

    let mut encoded_bytes = 0;
    let mut particle_ticks = 0;
    // Each tick is a 32-bit count and that many instances.
    let mut unread = &file[..];
    while let Some((count, after_count)) = unread.split_first_chunk() {
        let count = u32::from_le_bytes(*count) as usize;
        let (tick, after_tick) = after_count.split_at_checked(INSTANCE_BYTES * count).ok_or("the file is cut")?;
        let (instances, _) = tick.as_chunks::<INSTANCE_BYTES>();
        encoded_bytes += encoded_size(instances)?;
        particle_ticks += count;
        unread = after_tick;
    }
    println!("{}", 8.0 * encoded_bytes as f64 / particle_ticks as f64);
    Ok(())
}

/// Encodes one tick, checks that it decodes again, and returns its size.
fn encoded_size(instances: &[Instance]) -> Result<usize, Box<dyn Error>> {
    let encoded = meshopt::encode_vertex_buffer_level(instances, LEVEL, Some(FORMAT_VERSION))?;
    if meshopt::decode_vertex_buffer::<Instance>(&encoded, instances.len())? != instances {
        return Err("a tick does not decode".into());
    }
    Ok(encoded.len())
}
