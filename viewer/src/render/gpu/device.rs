//! Opens a graphics device, and keeps track of its errors.

use std::sync::{Arc, OnceLock};

use crate::error::Error;

/// How many storage buffers the GPU path's compute passes bind, which is as many as WebGPU promises.
const COMPUTE_STORAGE_BUFFERS: u32 = 8;

/// A graphics device: the fastest, unless `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` or `WGPU_POWER_PREF` chooses another.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    /// The first error that wgpu reported, which it would otherwise panic with.
    first_error: Arc<OnceLock<String>>,
    /// Why the device was lost, once it has been.
    loss_cause: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens a device that needs no display.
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
        // The adapter's own limits allow larger buffers than the defaults do. Compression is taken if it is there.
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("emberline"),
            required_limits: adapter.limits(),
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| Error::NoGpu(error.to_string()))?;
        let gpu = Self::adopt(adapter, device, queue);

        let first_error = gpu.first_error.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            let _ = first_error.set(error.to_string());
        }));
        let loss_cause = gpu.loss_cause.clone();
        gpu.device.set_device_lost_callback(move |_, message| {
            let _ = loss_cause.set(message);
        });
        Ok(gpu)
    }

    /// Uses a host's device. Its error and loss handlers stay the host's, so only the host learns of either.
    pub fn adopt(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter, device, queue, first_error: Arc::default(), loss_cause: Arc::default() }
    }

    /// The adapter that the device was opened on.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The wgpu device.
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
        self.loss_cause.get().is_some()
    }

    /// The names of the adapter and its back end, for people.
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
            && limits.max_storage_buffers_per_shader_stage >= COMPUTE_STORAGE_BUFFERS
            && limits.max_storage_buffers_in_vertex_stage > 0
    }

    /// Waits until everything submitted has been drawn.
    pub fn finish(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| Error::Gpu(error.to_string()))?;
        self.check()
    }

    /// Fails if the device has been lost, or wgpu has reported an error.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(cause) = self.loss_cause.get() {
            return Err(Error::Gpu(format!("the device was lost: {cause}")));
        }
        if let Some(error) = self.first_error.get() {
            return Err(Error::Gpu(error.clone()));
        }
        Ok(())
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    pub(crate) fn shader(&self, label: &str, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }
}

/// The first adapter whose name contains `name`, in any letter case.
async fn adapter_named(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
    name: &str,
) -> Result<wgpu::Adapter, Error> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    if let Some(surface) = surface {
        adapters.retain(|adapter| adapter.is_surface_supported(surface));
    }
    if adapters.is_empty() {
        return Err(Error::NoGpu("there is no adapter".into()));
    }
    let wanted = name.to_lowercase();
    match adapters.iter().find(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted)) {
        Some(adapter) => Ok(adapter.clone()),
        None => Err(Error::NoSuchAdapter { name: name.into(), known: adapters.iter().map(describe).collect() }),
    }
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
