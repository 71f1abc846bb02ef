//! The errors that stop a viewer.

/// Why a viewer cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No graphics adapter would do.
    #[error("no usable GPU ({0}); without one, install a software Vulkan driver, such as Debian's mesa-vulkan-drivers")]
    NoGpu(String),
    /// `WGPU_ADAPTER_NAME` matches none of the machine's adapters.
    #[error("WGPU_ADAPTER_NAME is {name:?}, which matches no adapter; there are: {}", known.join("; "))]
    NoSuchAdapter {
        /// The name that was asked for.
        name: String,
        /// The name and back end of each adapter that the machine has.
        known: Vec<String>,
    },
    /// The GPU failed, or lacks something that the renderer needs.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// There is no display, or no window could be opened on it.
    #[error("cannot open a window ({0}); add --headless to run without one")]
    Window(String),
    /// The connection to the daemon failed.
    #[cfg(feature = "quic")]
    #[error(transparent)]
    Connection(#[from] emberline_transport::Error),
    /// A stage's address is malformed.
    #[cfg(feature = "quic")]
    #[error(transparent)]
    Url(emberline_transport::UrlError),
    /// The system would give no thread for the connection.
    #[error("cannot start the connection's thread: {0}")]
    Thread(std::io::Error),
    /// The daemon sent a frame that breaks the protocol.
    #[error("the stream is damaged: {0}")]
    Stream(#[from] emberline_codec::DecodeError),
    /// A draw that filters its background was about to go into a target that does not hold the background.
    #[error("unsupported material: the blend {0:?} cannot be drawn into the post chain's target on this back end")]
    UnsupportedMaterial(emberline_lane::Blend),
    /// A draw set off a tripwire of a lane that is strict.
    #[error(transparent)]
    Tripwire(#[from] emberline_lane::Violation),
    /// A texture cannot be decoded, or there is no room for it.
    #[error("a texture is unusable: {0}")]
    Texture(String),
}
