//! GPU buffers that grow, and uniforms that are written only when they change.

use bytemuck::Pod;

use crate::Gpu;

/// A buffer that is replaced by a larger one when it must be. Its owner keeps requests within the device's limits.
#[derive(Debug)]
pub(crate) struct GrowingBuffer {
    pub(crate) buffer: wgpu::Buffer,
    label: &'static str,
}

impl GrowingBuffer {
    const BYTES_MIN: u64 = 4096;

    pub(crate) fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: create(gpu, label, usage, Self::BYTES_MIN), label }
    }

    /// Makes room for `bytes`. Returns the old buffer if it was replaced, which leaves the contents zero.
    pub(crate) fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> Option<wgpu::Buffer> {
        (bytes > self.buffer.size()).then(|| {
            let (usage, limits) = (self.buffer.usage(), gpu.device.limits());
            let bound = usage.contains(wgpu::BufferUsages::STORAGE).then_some(limits.max_storage_buffer_binding_size);
            let size = (bytes + bytes / 2).min(limits.max_buffer_size).min(bound.unwrap_or(u64::MAX)) & !3;
            std::mem::replace(&mut self.buffer, create(gpu, self.label, usage, size))
        })
    }

    /// Makes room for `bytes`, and keeps the contents.
    pub(crate) fn grow(&mut self, gpu: &Gpu, bytes: u64) {
        if let Some(old) = self.reserve(gpu, bytes) {
            let mut encoder =
                gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(self.label) });
            encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, old.size());
            gpu.queue.submit([encoder.finish()]);
        }
    }

    /// Writes within what it has room for.
    pub(crate) fn write_at(&self, gpu: &Gpu, offset: u64, bytes: &[u8], meter: &mut Meter) {
        gpu.queue.write_buffer(&self.buffer, offset, bytes);
        (meter.writes, meter.bytes) = (meter.writes + 1, meter.bytes + bytes.len() as u64);
    }

    /// Replaces the contents with one write. Returns whether the buffer itself was replaced.
    pub(crate) fn write(&mut self, gpu: &Gpu, bytes: &[u8], meter: &mut Meter) -> bool {
        let replaced = self.reserve(gpu, bytes.len() as u64).is_some();
        if !bytes.is_empty() {
            self.write_at(gpu, 0, bytes, meter);
        }
        replaced
    }
}

/// Counts a frame's uploads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meter {
    pub(crate) writes: u64,
    pub(crate) bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Uniform<T> {
    pub(crate) buffer: wgpu::Buffer,
    held: T,
}

impl<T: Pod> Uniform<T> {
    pub(crate) fn new(gpu: &Gpu, label: &str) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self { buffer: create(gpu, label, usage, size_of::<T>() as u64), held: T::zeroed() }
    }

    pub(crate) fn set(&mut self, gpu: &Gpu, value: T) {
        if bytemuck::bytes_of(&value) != bytemuck::bytes_of(&self.held) {
            self.held = value;
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&value));
        }
    }
}

pub(crate) fn create(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}
