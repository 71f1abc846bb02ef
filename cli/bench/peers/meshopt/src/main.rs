//! Prints the bits a particle-tick of the file `instances.bin`, at the codec's highest level.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::fs::read(std::env::args_os().nth(1).ok_or("name the file")?)?;
    let (mut rest, mut bytes, mut particles) = (&file[..], 0, 0);
    while let Some((count, after)) = rest.split_first_chunk() {
        let count = u32::from_le_bytes(*count) as usize;
        let (tick, after) = after.split_at_checked(16 * count).ok_or("the file is cut")?;
        let instances = tick.as_chunks::<16>().0;
        let encoded = meshopt::encode_vertex_buffer_level(instances, 3, Some(1))?;
        if meshopt::decode_vertex_buffer::<[u8; 16]>(&encoded, count)? != instances {
            return Err("a tick does not decode".into());
        }
        (rest, bytes, particles) = (after, bytes + encoded.len(), particles + count);
    }
    println!("{}", 8.0 * bytes as f64 / particles as f64);
    Ok(())
}
