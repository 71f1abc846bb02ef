//! Reads and checks the texture files that effects name.

use emberline_proto::limits;

use crate::Texture;
use crate::asset_folder::AssetFolder;

/// Decodes it all, so that the artist hears of a damaged file and not each viewer.
pub(crate) fn read(folder: &AssetFolder<'_>, name: &str) -> Result<Texture, String> {
    let checked = folder
        .read(name)
        .and_then(|(_, file)| emberline_images::decode(&file, limits::TEXTURE_PIXELS_MAX).map(|_| file));
    checked.map(|file| Texture::new(file, [1, 1])).map_err(|cause| format!("texture {name:?}: {cause}"))
}
