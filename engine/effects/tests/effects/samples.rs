//! Small files of each foreign format, as their editors would write them. Other crates' tests use these too.

use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;

/// Returns a PNG file of one colour, 8 by 4 pixels.
pub fn png(color: [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(8, 4, image::Rgba(color)).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Saves a file, and makes the folders that lead to it.
pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// Returns XML from `A/B=1 C=2`. Paths that start alike share their elements; a `#` and what follows it tells siblings
/// apart.
pub fn xml(leaves: &str) -> String {
    let mut text = String::new();
    let mut open_names = Vec::new();
    for leaf in leaves.split_whitespace() {
        let (path, value) = leaf.split_once('=').unwrap();
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let shared = open_names.iter().zip(&names).take_while(|(open, name)| open == name).count();
        text += &closing_tags(&open_names[shared..]);
        for name in &names[shared..] {
            text += &format!("<{}>", tag_of(name));
        }
        text += value;
        open_names = names;
    }
    text + &closing_tags(&open_names)
}

fn tag_of(name: &str) -> &str {
    name.split('#').next().unwrap()
}

fn closing_tags(names: &[&str]) -> String {
    names.iter().rev().map(|name| format!("</{}>\n", tag_of(name))).collect()
}

/// Returns an Effekseer node with these leaves and children.
pub fn node(leaves: &str, children: &[String]) -> String {
    format!("<Node>{}<Children>{}</Children></Node>", xml(leaves), children.concat())
}

/// Returns an Effekseer project with these root nodes.
pub fn efkproj(nodes: &[String]) -> String {
    let head = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<EffekseerProject>";
    let versions = xml("ToolVersion=1.70e Version=3");
    format!("{head}<Root><Children>{}</Children></Root>{versions}</EffekseerProject>", nodes.concat())
}

/// Returns a project whose root rises at 6 m/s, and spawns a textured sprite, a ring, a track and a model.
pub fn effekseer() -> String {
    let timing = "CommonValues/MaxGeneration/Value=4 CommonValues/Life/Min=20 CommonValues/Life/Max=40";
    let sprite = "Name=火花 RendererCommonValues/ColorTexture=Texture\\SPARK.png RendererCommonValues/AlphaBlend=2
        GenerationLocationValues/Type=1 GenerationLocationValues/Sphere/Radius/Max=2";
    let ring = "DrawingValues/Type=4 ScalingValues/Type=4
        ScalingValues/SingleEasing/End/Min=2,5 ScalingValues/SingleEasing/End/Max=2,5";
    let track = "DrawingValues/Type=6 LocationValues/Type=3
        LocationValues/LocationFCurve/FCurve/Keys/X/Key0/Frame=0
        LocationValues/LocationFCurve/FCurve/Keys/X/Key1/Frame=100
        LocationValues/LocationFCurve/FCurve/Keys/X/Key1/Value=3";
    let model = "DrawingValues/Type=5 DrawingValues/Model/Model=Model/chip.efkmodel
        LocationAbsValues/LocalForceField1/Type=3";
    let children = [sprite, ring, track, model].map(|leaves| node(&format!("{timing} {leaves}"), &[]));
    let root = "LocationValues/Type=1 LocationValues/PVA/Velocity/Y/Min=0.1 LocationValues/PVA/Velocity/Y/Max=0.1
        DrawingValues/Type=0";
    efkproj(&[node(root, &children)])
}

/// Returns an `.efkmodel` file of one triangle.
pub fn efkmodel() -> Vec<u8> {
    efkmodel_of_frames(&[1.0])
}

/// Returns an `.efkmodel` file of a right triangle, whose short sides have one of these lengths in each frame.
pub fn efkmodel_of_frames(sides: &[f32]) -> Vec<u8> {
    let version = 5;
    let mut file = [version, 1, 1, sides.len() as u32].map(u32::to_le_bytes).concat();
    for side in sides {
        let vertex_count = 3_u32;
        file.extend(vertex_count.to_le_bytes());
        for [x, y] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]] {
            let position = [x * side, y * side, 0.0];
            let normal = [0.0, 0.0, 1.0];
            let binormal_and_tangent = [0.0; 6];
            let uv = [x, y];
            let numbers = [&position[..], &normal, &binormal_and_tangent, &uv].concat();
            file.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
            let white = [255; 4];
            file.extend(white);
        }
        let triangle_count = 1;
        file.extend([triangle_count, 0, 1, 2].map(u32::to_le_bytes).concat());
    }
    file
}

/// Returns an `.efkmat` file. A node is its type and the JSON of its settings. A link is the index of a node, the name of
/// its input, and the index of the node that feeds that.
pub fn efkmat(nodes: &[(&str, &str)], links: &[(u32, &str, u32)]) -> Vec<u8> {
    let node = |(id, (kind, settings))| format!(r#"{{"GUID": {id}, "Type": "{kind}", "Props": {settings}}}"#);
    let link = |(to, pin, from)| {
        format!(r#"{{"InputGUID": {to}, "InputPin": "{pin}", "OutputGUID": {from}, "OutputPin": "Output"}}"#)
    };
    let nodes: Vec<_> = nodes.iter().copied().enumerate().map(node).collect();
    let links: Vec<_> = links.iter().copied().map(link).collect();
    let json = format!("{{\"Nodes\": [{}], \"Links\": [{}]}}\0", nodes.join(","), links.join(","));
    [&b"EFKM"[..], &[0; 12], b"DATA", &(json.len() as u32).to_le_bytes(), json.as_bytes()].concat()
}

/// Returns an unlit material that emits orange times its particle's custom data.
pub fn tinting_graph() -> Vec<u8> {
    let nodes = [
        ("Output", r#"[{"Value": 1}]"#),
        ("Constant3", r#"[{"Value1": 1, "Value2": 0.5, "Value3": 0.25}]"#),
        ("Multiply", "[]"),
        ("CustomData1", r#"[{"Value": true}, {"Value": true}, {"Value": true}, {"Value": false}]"#),
    ];
    efkmat(&nodes, &[(0, "Emissive", 2), (2, "Value1", 1), (2, "Value2", 3)])
}

/// Returns the tree of an `.efkefc` file, before it is compressed, from XML that has no attributes.
pub fn edit_tree(xml: &str) -> Vec<u8> {
    let tags = xml.split('<').filter_map(|tag| tag.split_once('>'));
    let mut tags = tags.filter(|(name, _)| !name.starts_with('?'));
    let mut strings = Vec::new();
    let elements = element_list(&mut tags, &mut strings);

    let mut table = (strings.len() as u16).to_le_bytes().to_vec();
    for (id, text) in (0_u16..).zip(strings) {
        table.extend((text.len() as u16).to_le_bytes());
        table.extend(text.as_bytes());
        table.extend(id.to_le_bytes());
    }
    // One table serves for both the names and the values.
    [&table[..], &table, &elements].concat()
}

/// Encodes the elements up to the next closing tag. Each tag comes with the text that follows it.
fn element_list<'a>(tags: &mut impl Iterator<Item = (&'a str, &'a str)>, strings: &mut Vec<&'a str>) -> Vec<u8> {
    const PRESENT: [u8; 4] = 1_u32.to_le_bytes();
    let mut count = 0_u16;
    let mut elements = Vec::new();
    while let Some((name, text)) = tags.next().filter(|(name, _)| !name.starts_with('/')) {
        let name_id = strings.len() as u16;
        let value_id = name_id + 1;
        strings.extend([name, text.trim()]);
        elements.extend(name_id.to_le_bytes());
        elements.extend(PRESENT);
        elements.extend(value_id.to_le_bytes());
        elements.extend(PRESENT);
        elements.extend(element_list(tags, strings));
        count += 1;
    }
    [&count.to_le_bytes()[..], &elements].concat()
}

pub fn zlib(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// Returns an `.efkefc` file that holds this [`edit_tree`].
pub fn efkefc(tree: &[u8]) -> Vec<u8> {
    let chunk = zlib(tree);
    [&b"EFKE\0\0\0\0EDIT"[..], &(chunk.len() as u32).to_le_bytes(), &chunk].concat()
}

/// Returns a section of a libGDX file that goes from 0 to a range, through shares that are spread evenly over time.
pub fn libgdx_section(title: &str, [least, most]: [i32; 2], shares: &[f32]) -> String {
    let count = shares.len();
    let mut text = format!("- {title} -\nlowMin: 0.0\nlowMax: 0.0\nhighMin: {least}.0\nhighMax: {most}.0\n");
    text += &format!("relative: false\nscalingCount: {count}\n");
    for (index, share) in shares.iter().enumerate() {
        text += &format!("scaling{index}: {share:?}\n");
    }
    text += &format!("timelineCount: {count}\n");
    let spans = count.max(2) - 1;
    for index in 0..count {
        text += &format!("timeline{index}: {:?}\n", index as f32 / spans as f32);
    }
    text
}

/// Returns a libGDX effect of ten particles a second for a second, each going up at 200 pixels a second and 50 pixels
/// wide.
pub fn libgdx() -> String {
    let mut text = String::from("flame\n");
    text += "- Delay -\nactive: false\n";
    text += "- Duration -\nlowMin: 1000.0\nlowMax: 1000.0\n";
    text += "- Count -\nmin: 0\nmax: 100\n";
    text += "- Spawn Shape -\nshape: point\n";
    let steady_sections =
        [("Emission", 10), ("Life", 2000), ("Scale", 50), ("Velocity", 200), ("Angle", 90), ("Transparency", 1)];
    for (title, value) in steady_sections {
        text += &libgdx_section(title, [value; 2], &[1.0]);
    }
    text += "- Tint -\ncolorsCount: 3\ncolors0: 1.0\ncolors1: 0.5\ncolors2: 0.0\ntimelineCount: 1\ntimeline0: 0.0\n";
    text += "- Options -\ncontinuous: false\nadditive: true\n";
    text += "- Image Paths -\nC:\\art\\spark.png\n";
    text
}

/// Returns the keys and values of a Particle Designer effect: ten particles a second, each going at 200 pixels a second
/// at 90 degrees and 50 pixels wide. The given `keys` come first, and so win.
pub fn designer(keys: &str) -> Vec<(String, String)> {
    let usual = "maxParticles=20 particleLifespan=2 duration=-1 speed=200 angle=90
        startParticleSize=50 finishParticleSize=50 blendFuncSource=770 blendFuncDestination=1
        startColorRed=1 startColorAlpha=1 finishColorRed=1 finishColorAlpha=1";
    let pairs = keys.split_whitespace().chain(usual.split_whitespace()).map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(key, value)| (key.into(), value.into())).collect()
}

/// Returns the [`designer`] effect as Cocos keeps it.
pub fn plist(keys: &str) -> String {
    let mut text = String::from("<?xml version=\"1.0\"?>\n<!DOCTYPE plist>\n<plist version=\"1.0\"><dict>\n");
    for (key, value) in designer(&format!("{keys} textureFileName=spark.png")) {
        text += &format!("<key>{key}</key>\n<real>{value}</real>\n");
    }
    text + "</dict></plist>"
}

/// Returns the [`designer`] effect as Starling keeps it.
pub fn pex(keys: &str) -> String {
    let mut text = String::from("<particleEmitterConfig>\n");
    for (key, value) in designer(keys) {
        // Starling has one element for all of a colour.
        if !key.contains("Color") {
            text += &format!("<{key} value=\"{value}\"/>\n");
        }
    }
    text += "<texture name=\"spark.png\"/><startColor red=\"1\" alpha=\"1\"/><finishColor red=\"1\" alpha=\"1\"/>";
    text + "</particleEmitterConfig>"
}

/// Saves one effect of each format, with what they name. Returns the names of the effects' files.
pub fn fill(folder: &Path) -> [&'static str; 5] {
    let effects: [(&str, Vec<u8>); 5] = [
        ("a.efkproj", effekseer().into()),
        ("b.efkefc", efkefc(&edit_tree(&effekseer()))),
        ("c.p", libgdx().into()),
        ("d.plist", plist("").into()),
        ("e.pex", pex("").into()),
    ];
    for (name, content) in &effects {
        write(folder, name, content);
    }
    for name in ["spark.png", "texture/Spark.PNG"] {
        write(folder, name, png([255, 200, 100, 128]));
    }
    write(folder, "Model/chip.efkmodel", efkmodel());
    effects.map(|(name, _)| name)
}
