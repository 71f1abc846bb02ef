//! Opens a graphics device.

use std::sync::{Arc, OnceLock};

use crate::Error;

/// A graphics device. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose which.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// The first error that wgpu reported, which it would otherwise panic with.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// A device that needs no display.
    pub fn headless() -> Result<Self, Error> {
        Self::open(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, Error> {
        let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(instance, surface))
            .map_err(|error| Error::NoGpu(error.to_string()))?;
        let wanted = wgpu::DeviceDescriptor {
            label: Some("emberline"),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wanted)).map_err(|error| Error::NoGpu(error.to_string()))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost: {message}"))));
        Ok(Self { adapter, device, queue, failure })
    }

    /// The adapter and its back end, for people.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Whether the GPU path can run. WebGL2 and old OpenGL have no compute shaders.
    pub fn has_compute(&self) -> bool {
        self.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    }

    /// Waits until everything submitted has been drawn.
    pub fn finish(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Error::Gpu(error.to_string()))?;
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::Gpu(failure.clone())))
    }
}
