//! Small files of each foreign format, as their editors would write them. Other crates' tests use these too.

use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;

pub fn png(color: [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(8, 4, image::Rgba(color)).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), content).unwrap();
}

/// XML from `A/B=1 C=2`. Paths that start alike share their elements; a `#` and what follows it tells siblings apart.
pub fn xml(leaves: &str) -> String {
    let (mut text, mut open) = (String::new(), Vec::<&str>::new());
    let bare = |name: &str| name.split('#').next().unwrap().to_owned();
    for (path, value) in leaves.split_whitespace().map(|leaf| leaf.split_once('=').unwrap()).chain([("", "")]) {
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let shared = std::iter::zip(&open, &names).take_while(|(a, b)| a == b).count();
        text.extend(open.drain(shared..).rev().map(|name| format!("</{}>\n", bare(name))));
        text.extend(names[shared..].iter().map(|name| format!("<{}>", bare(name))));
        (text, open) = (text + value, names);
    }
    text
}

/// A node with these leaves and children.
pub fn node(leaves: &str, children: &[String]) -> String {
    format!("<Node>{}<Children>{}</Children></Node>", xml(leaves), children.concat())
}

pub fn efkproj(nodes: &[String]) -> String {
    let head = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<EffekseerProject>";
    format!(
        "{head}<Root><Children>{}</Children></Root>{}</EffekseerProject>",
        nodes.concat(),
        xml("ToolVersion=1.70e Version=3")
    )
}

/// A parent that rises at 6 m/s, and bears a textured sprite, a ring, a track and a model.
pub fn effekseer() -> String {
    let child = |leaves: &str| {
        node(
            &format!("CommonValues/MaxGeneration/Value=4 CommonValues/Life/Min=20 CommonValues/Life/Max=40 {leaves}"),
            &[],
        )
    };
    let children = [
        "Name=火花 RendererCommonValues/ColorTexture=Texture\\SPARK.png RendererCommonValues/AlphaBlend=2 GenerationLocationValues/Type=1 GenerationLocationValues/Sphere/Radius/Max=2",
        "DrawingValues/Type=4 ScalingValues/Type=4 ScalingValues/SingleEasing/End/Min=2,5 ScalingValues/SingleEasing/End/Max=2,5",
        "DrawingValues/Type=6 LocationValues/Type=3 LocationValues/LocationFCurve/FCurve/Keys/X/Key0/Frame=0 LocationValues/LocationFCurve/FCurve/Keys/X/Key1/Frame=100 LocationValues/LocationFCurve/FCurve/Keys/X/Key1/Value=3",
        "DrawingValues/Type=5 DrawingValues/Model/Model=Model/chip.efkmodel LocationAbsValues/LocalForceField1/Type=3",
    ];
    efkproj(&[node(
        "LocationValues/Type=1 LocationValues/PVA/Velocity/Y/Min=0.1 LocationValues/PVA/Velocity/Y/Max=0.1 DrawingValues/Type=0",
        &children.map(child),
    )])
}

/// One triangle.
pub fn efkmodel() -> Vec<u8> {
    let vertex = |[x, y]: [f32; 2]| {
        let numbers = [x, y, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, x, y];
        numbers.into_iter().flat_map(f32::to_le_bytes).chain([255; 4])
    };
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    [
        words(&[5, 1, 1, 1, 3]),
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].into_iter().flat_map(vertex).collect(),
        words(&[1, 0, 1, 2]),
    ]
    .concat()
}

/// The tree of an `.efkefc` file, before it is compressed, from XML that has no attributes.
pub fn edit_tree(xml: &str) -> Vec<u8> {
    fn list<'a>(
        tags: &mut std::iter::Peekable<impl Iterator<Item = (&'a str, &'a str)>>,
        strings: &mut Vec<&'a str>,
    ) -> Vec<u8> {
        let (mut count, mut bytes) = (0_u16, Vec::new());
        while let Some((name, text)) = tags.next().filter(|(name, _)| !name.starts_with('/')) {
            let at = strings.len() as u16;
            strings.extend([name, text.trim()]);
            let fields = [&at.to_le_bytes()[..], &1_u32.to_le_bytes(), &(at + 1).to_le_bytes(), &1_u32.to_le_bytes()];
            bytes.extend(fields.concat().into_iter().chain(list(tags, strings)));
            count += 1;
        }
        [count.to_le_bytes().to_vec(), bytes].concat()
    }
    let mut strings = Vec::new();
    let tree = list(
        &mut xml.split('<').filter_map(|tag| tag.split_once('>')).filter(|tag| !tag.0.starts_with('?')).peekable(),
        &mut strings,
    );
    let entry =
        |(text, at): (&&str, u16)| [&(text.len() as u16).to_le_bytes(), text.as_bytes(), &at.to_le_bytes()].concat();
    let table: Vec<u8> =
        (strings.len() as u16).to_le_bytes().into_iter().chain(strings.iter().zip(0..).flat_map(entry)).collect();
    [&table[..], &table, &tree].concat()
}

pub fn zlib(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn efkefc(tree: &[u8]) -> Vec<u8> {
    let edit = zlib(tree);
    [&b"EFKE\0\0\0\0EDIT"[..], &(edit.len() as u32).to_le_bytes(), &edit].concat()
}

/// A section of a libGDX file that goes from 0 to a range, through shares that are spread evenly over time.
pub fn libgdx_section(title: &str, [least, most]: [i32; 2], shares: &[f32]) -> String {
    let count = shares.len();
    let mut text = format!("- {title} -\nlowMin: 0.0\nlowMax: 0.0\nhighMin: {least}.0\nhighMax: {most}.0\n");
    text += &format!("relative: false\nscalingCount: {count}\n");
    text.extend(shares.iter().enumerate().map(|(at, share)| format!("scaling{at}: {share:?}\n")));
    text += &format!("timelineCount: {count}\n");
    text.extend((0..count).map(|at| format!("timeline{at}: {:?}\n", at as f32 / (count.max(2) - 1) as f32)));
    text
}

/// Ten a second for a second, each going up at 200 pixels a second and 50 pixels wide.
pub fn libgdx() -> String {
    let sections =
        [("Emission", 10), ("Life", 2000), ("Scale", 50), ("Velocity", 200), ("Angle", 90), ("Transparency", 1)];
    let head = "flame\n- Delay -\nactive: false\n- Duration -\nlowMin: 1000.0\nlowMax: 1000.0\n- Count -\nmin: 0\nmax: 100\n- Spawn Shape -\nshape: point\n";
    let tail = "- Tint -\ncolorsCount: 3\ncolors0: 1.0\ncolors1: 0.5\ncolors2: 0.0\ntimelineCount: 1\ntimeline0: 0.0\n- Options -\ncontinuous: false\nadditive: true\n- Image Paths -\nC:\\art\\spark.png\n";
    format!("{head}{}{tail}", sections.map(|(title, high)| libgdx_section(title, [high; 2], &[1.0])).concat())
}

/// Ten a second, each going at 200 pixels a second at 90 degrees and 50 pixels wide. Earlier `keys` win.
pub fn designer(keys: &str) -> Vec<(String, String)> {
    let usual = "maxParticles=20 particleLifespan=2 duration=-1 speed=200 angle=90 startParticleSize=50 finishParticleSize=50 blendFuncSource=770 blendFuncDestination=1";
    let colors = "startColorRed=1 startColorAlpha=1 finishColorRed=1 finishColorAlpha=1";
    format!("{keys} {usual} {colors}")
        .split_whitespace()
        .map(|key| key.split_once('=').unwrap())
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

pub fn plist(keys: &str) -> String {
    let entries = designer(&format!("{keys} textureFileName=spark.png"))
        .into_iter()
        .map(|(key, value)| format!("<key>{key}</key>\n<real>{value}</real>\n"));
    format!(
        "<?xml version=\"1.0\"?>\n<!DOCTYPE plist>\n<plist version=\"1.0\"><dict>\n{}</dict></plist>",
        entries.collect::<String>()
    )
}

pub fn pex(keys: &str) -> String {
    let entries = designer(keys)
        .into_iter()
        .filter(|(key, _)| !key.contains("Color"))
        .map(|(key, value)| format!("<{key} value=\"{value}\"/>\n"));
    let rest = "<texture name=\"spark.png\"/><startColor red=\"1\" alpha=\"1\"/><finishColor red=\"1\" alpha=\"1\"/>";
    format!("<particleEmitterConfig>\n{}{rest}</particleEmitterConfig>", entries.collect::<String>())
}

/// One effect of each format, with what they name. Returns the effects' files.
pub fn fill(folder: &Path) -> [&'static str; 5] {
    let names = ["a.efkproj", "b.efkefc", "c.p", "d.plist", "e.pex"];
    let contents =
        [effekseer().into(), efkefc(&edit_tree(&effekseer())), libgdx().into(), plist("").into(), pex("").into()];
    std::iter::zip(names, contents).for_each(|(name, content): (_, Vec<u8>)| write(folder, name, content));
    ["spark.png", "texture/Spark.PNG"].into_iter().for_each(|name| write(folder, name, png([255, 200, 100, 128])));
    write(folder, "Model/chip.efkmodel", efkmodel());
    names
}
