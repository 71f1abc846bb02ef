//! Other tools' files that are cut short, too large or corrupt.

use crate::sample_folder::{SampleFolder, binary_plist};
use crate::samples::{edit_tree, effekseer, efkefc, efkmodel, efkproj, libgdx, node, pex, plist, write};

/// Numbers that a mutation puts in place of a digit: extreme ones, and those that select other alternatives.
const PLANTED_NUMBERS: [&str; 10] = ["-1", "1e300", "-1e30", "NaN", "0", "3", "4", "5", "4294967296", "1e-300"];

fn first_half(content: &[u8]) -> Vec<u8> {
    content[..content.len() / 2].to_vec()
}

#[test]
fn cut_oversized_deep_and_swelling_files_are_refused_with_their_limits() {
    let deep_xml = "<a>".repeat(100_000) + &"</a>".repeat(100_000);
    let deep_list = format!("<plist><dict><key>a</key>{}", "<array>".repeat(100_000));
    let with_entities = format!("<!DOCTYPE a [<!ENTITY b 'c'>]>{}", pex(""));
    let deep_nodes = (0..30).fold(node("", &[]), |inner, _| node("", &[inner]));
    let cases: [(&str, Vec<u8>, &str); 16] = [
        ("x.efkproj", effekseer().replace("</EffekseerProject>", "").into(), "cut short"),
        ("x.efkefc", first_half(&efkefc(&edit_tree(&effekseer()))), "cut short"),
        ("x.p", first_half(libgdx().as_bytes()), "cut short"),
        ("x.pex", pex("").replace("</particleEmitterConfig>", "").into(), "cut short"),
        ("x.plist", vec![b' '; 65 << 20], "limit of 67108864 bytes"),
        ("x.plist", b"bplist00".into(), "no valid property list"),
        ("x.plist", plist("").replace("</dict></plist>", "").into(), "cut short"),
        ("x.plist", deep_list.into(), "nest past the limit of 96"),
        ("x.pex", with_entities.into(), "defines XML entities"),
        ("x.pex", format!("<a{}/>", " b='1'".repeat(20_000)).into(), "limit of 16384 attributes"),
        ("x.efkproj", "<a></a>".repeat(2_100_000).into(), "limit of 2097152 elements"),
        ("x.efkproj", deep_xml.into(), "nest past the limit of 96"),
        ("x.efkefc", efkefc(&edit_tree(&"<a>".repeat(200))), "nest past the limit of 96"),
        ("x.efkproj", efkproj(&[deep_nodes]).into(), "limit of 24"),
        ("x.efkproj", efkproj(&vec![node("", &[]); 5000]).into(), "limit of 4096 nodes"),
        ("x.efkefc", efkefc(&vec![0; 17 << 20]), "swells past the limit"),
    ];
    let folder = SampleFolder::new();
    for (name, content, cause) in cases {
        let error = folder.import(name, content).expect_err(cause).to_string();
        assert!(error.contains(name) && error.contains(cause), "{error} lacks {cause}");
    }
}

/// Random numbers that are the same for the same seed.
struct Random(blake3::OutputReader);

impl Random {
    fn new(seed: u64) -> Self {
        Self(blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof())
    }

    /// Returns a number below `limit`, or 0 if that is 0.
    fn below(&mut self, limit: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % limit.max(1)
    }
}

/// Returns a file with one to four mutations.
fn mutated(original: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Random::new(seed);
    let mut file = original.to_vec();
    for _ in 0..=random.below(4) {
        mutate(&mut file, &mut random);
    }
    file
}

/// Flips a bit, cuts or repeats a stretch, fills a word with ones or, half of the time, plants a number.
fn mutate(file: &mut Vec<u8>, random: &mut Random) {
    let start = random.below(file.len());
    let end = (start + random.below(40)).min(file.len());
    match random.below(8) {
        0 => {
            if let Some(byte) = file.get_mut(start) {
                *byte ^= 1 << random.below(8);
            }
        }
        1 => {
            file.drain(start..end);
        }
        2 => {
            let stretch = file[start..end].to_vec();
            file.splice(start..start, stretch);
        }
        3 => file[start..end.min(start + 4)].fill(0xff),
        _ => {
            let next_digit = (start..file.len()).find(|&index| file[index].is_ascii_digit());
            let replaced = next_digit.map_or(0..0, |index| index..index + 1);
            file.splice(replaced, PLANTED_NUMBERS[random.below(PLANTED_NUMBERS.len())].bytes());
        }
    }
}

#[test]
fn no_mutation_makes_a_parser_panic_or_hang() {
    let folder = SampleFolder::new();
    let tree = edit_tree(&effekseer());
    let seed_count = std::env::var("PROPTEST_CASES").map_or(300, |cases| cases.parse().unwrap());
    let originals: [(&str, Vec<u8>); 6] = [
        ("x.efkproj", effekseer().into()),
        ("x.efkefc", efkefc(&tree)),
        ("x.p", libgdx().into()),
        ("x.plist", plist("gravityx=3 radialAcceleration=4").into()),
        ("x.plist", binary_plist()),
        ("x.pex", pex("emitterType=1 maxRadius=9").into()),
    ];
    let mut accepted = 0;
    let mut refused = 0;
    let mut try_import = |name: &str, content: Vec<u8>| match folder.import(name, content) {
        Ok(_) => accepted += 1,
        Err(_) => refused += 1,
    };
    for seed in 0..seed_count {
        println!("seed {seed}");
        for (name, original) in &originals {
            try_import(name, mutated(original, seed));
        }
        // Most changes to a compressed tree only fail its checksum, so it is also changed before it is compressed.
        try_import("x.efkefc", efkefc(&mutated(&tree, seed)));
        write(folder.path(), "Model/chip.efkmodel", mutated(&efkmodel(), seed));
        try_import("x.efkproj", effekseer().into());
    }
    assert!(accepted > seed_count && refused > seed_count, "{refused} refused and {accepted} accepted");
}
