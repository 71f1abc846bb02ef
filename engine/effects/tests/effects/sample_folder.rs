//! A temporary folder to import files in.

use std::path::Path;

use emberline_effects::format::{EffectFile, Emitter};
use emberline_effects::{Effect, EffectError, Imported, Units, import};
use tempfile::TempDir;

use crate::samples::{designer, effekseer, fill, libgdx, pex, plist, png, write, zlib};

/// The colour of the samples' texture, `spark.png`.
pub const SPARK_COLOR: [u8; 4] = [255, 200, 100, 128];

/// A folder that holds the samples, and what they name.
pub struct SampleFolder(TempDir);

impl SampleFolder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fill(folder.path());
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Saves a file and imports it, and checks that the result is a valid effect.
    pub fn import(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Imported, EffectError> {
        write(self.path(), name, content);
        let path = self.path().join(name);
        let imported = import(&path, path.parent().unwrap(), Units::default())?;
        Effect::of_import("x", &path, &imported)?;
        Ok(imported)
    }

    /// Returns the definition that a file imports as.
    pub fn definition(&self, name: &str, content: impl AsRef<[u8]>) -> EffectFile {
        toml::from_str(&self.import(name, content).unwrap().toml).unwrap()
    }

    /// Returns the first emitter that a file imports as.
    pub fn emitter(&self, name: &str, content: impl AsRef<[u8]>) -> Emitter {
        self.definition(name, content).emitters.remove(0)
    }

    /// Returns the notes of a file's import.
    pub fn notes(&self, name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
        self.import(name, content).unwrap().notes
    }
}

/// Returns a file name and a sample's text for each format that is text.
pub fn text_samples() -> [(&'static str, String); 4] {
    [("炎.EFKPROJ", effekseer()), ("x.p", libgdx()), ("x.plist", plist("")), ("x.pex", pex(""))]
}

/// Returns the sample effect of Cocos with typed values, and with its texture embedded as data.
pub fn binary_plist() -> Vec<u8> {
    let mut keys = plist::Dictionary::new();
    for (key, text) in designer("gravityx=2.5") {
        let value = match text.parse::<i64>() {
            Ok(whole) => plist::Value::from(whole),
            Err(_) => plist::Value::from(text.parse::<f64>().unwrap()),
        };
        keys.insert(key, value);
    }
    keys.insert("textureFileName".into(), "elsewhere/spark.tiff".into());
    keys.insert("textureImageData".into(), plist::Value::Data(zlib(&png(SPARK_COLOR))));
    let mut file = Vec::new();
    plist::Value::from(keys).to_writer_binary(&mut file).unwrap();
    file
}
