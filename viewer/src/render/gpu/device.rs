//! Opens a graphics device.

use std::sync::{Arc, OnceLock};

use crate::Error;

/// A graphics device: the fastest, unless `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` or `WGPU_POWER_PREF` chooses another.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// The first error that wgpu reported, which it would otherwise panic with.
    failure: Arc<OnceLock<String>>,
    /// Why the device was lost.
    loss: Arc<OnceLock<String>>,
}

/// The first adapter whose name contains `name`, in any letter case.
async fn adapter_named(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
    name: &str,
) -> Result<wgpu::Adapter, Error> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    if adapters.is_empty() {
        return Err(Error::NoGpu("there is no adapter".into()));
    }
    let wanted = name.to_lowercase();
    let found = adapters.iter().find(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted));
    found
        .cloned()
        .ok_or_else(|| Error::NoSuchAdapter { name: name.into(), known: adapters.iter().map(describe).collect() })
}

/// A laptop lists its integrated GPU first, so the fast one has to be asked for.
async fn fastest_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, Error> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    instance.request_adapter(&options).await.map_err(|error| Error::NoGpu(error.to_string()))
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({})", info.name, info.backend)
}

impl Gpu {
    /// A device that needs no display.
    #[cfg(feature = "native")]
    pub fn headless() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(Self::open(&instance, None))
    }

    /// Opens a device of its own, which can present to `surface` if there is one.
    pub async fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, Error> {
        let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
            Ok(name) if !name.is_empty() => adapter_named(instance, surface, &name).await?,
            _ => fastest_adapter(instance, surface).await?,
        };
        let wanted = wgpu::DeviceDescriptor {
            label: Some("emberline"),
            required_limits: adapter.limits(),
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&wanted).await.map_err(|error| Error::NoGpu(error.to_string()))?;
        let gpu = Self::adopt(adapter, device, queue);
        let (failure, loss) = (gpu.failure.clone(), gpu.loss.clone());
        gpu.device.on_uncaptured_error(Arc::new(move |error| drop(failure.set(error.to_string()))));
        gpu.device.set_device_lost_callback(move |_, message| drop(loss.set(message)));
        Ok(gpu)
    }

    /// Uses a host's device. Its error and loss handlers stay the host's, so only the host learns of either.
    pub fn adopt(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter, device, queue, failure: Arc::default(), loss: Arc::default() }
    }

    /// The adapter that the device is of.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Whether a device that this crate opened has been lost. Open another, and restart the player on it.
    pub fn is_lost(&self) -> bool {
        // wgpu reports a loss when it is polled, and the outcome of the poll adds nothing to that.
        let _ = self.device.poll(wgpu::PollType::Poll);
        self.loss.get().is_some()
    }

    /// The adapter and its back end, for people.
    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    /// Whether the GPU path can run. It needs compute shaders, which WebGL2 and old OpenGL lack, and as many storage
    /// buffers as WebGPU's default limits give.
    pub fn has_compute(&self) -> bool {
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::VERTEX_STORAGE;
        let limits = self.device.limits();
        self.adapter.get_downlevel_capabilities().flags.contains(needed)
            && limits.max_compute_workgroups_per_dimension > 0
            && limits.max_storage_buffers_per_shader_stage >= crate::particles::STORAGE_BUFFERS
            && limits.max_storage_buffers_in_vertex_stage > 0
    }

    /// Waits until everything submitted has been drawn.
    pub fn finish(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Error::Gpu(error.to_string()))?;
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(cause) = self.loss.get() {
            return Err(Error::Gpu(format!("the device was lost: {cause}")));
        }
        self.failure.get().map_or(Ok(()), |failure| Err(Error::Gpu(failure.clone())))
    }
}
