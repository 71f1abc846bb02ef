//! GPU buffers that grow, and uniforms that are written only when they change.

use bytemuck::Pod;

use super::device::Gpu;

pub(crate) fn create(gpu: &Gpu, label: &str, usage: wgpu::BufferUsages, size: u64) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// Counts a frame's uploads of geometry.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UploadCounter {
    pub(crate) writes: u64,
    pub(crate) bytes: u64,
}

impl UploadCounter {
    pub(crate) fn count_write(&mut self, bytes: usize) {
        self.writes += 1;
        self.bytes += bytes as u64;
    }
}

/// A buffer that is replaced by a larger one when it must be. Its owner keeps requests within the device's limits.
#[derive(Debug)]
pub(crate) struct GrowingBuffer {
    pub(crate) buffer: wgpu::Buffer,
    label: &'static str,
}

impl GrowingBuffer {
    /// The size that it starts with, so that there is always something to bind.
    const BYTES_MIN: u64 = 4096;

    pub(crate) fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: create(gpu, label, usage, Self::BYTES_MIN), label }
    }

    /// Makes room for `bytes`. Returns the old buffer if it was replaced, which leaves the contents zero.
    pub(crate) fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> Option<wgpu::Buffer> {
        if bytes <= self.buffer.size() {
            return None;
        }
        let usage = self.buffer.usage();
        let limits = gpu.device.limits();
        // Half as much again is spare, so that a scene that keeps growing replaces it seldom.
        let mut size = (bytes + bytes / 2).min(limits.max_buffer_size);
        if usage.contains(wgpu::BufferUsages::STORAGE) {
            size = size.min(limits.max_storage_buffer_binding_size);
        }
        // Copies and writes go in whole words.
        size -= size % wgpu::COPY_BUFFER_ALIGNMENT;
        Some(std::mem::replace(&mut self.buffer, create(gpu, self.label, usage, size)))
    }

    /// Makes room for `bytes`, and keeps the contents.
    pub(crate) fn grow(&mut self, gpu: &Gpu, bytes: u64) {
        if let Some(old) = self.reserve(gpu, bytes) {
            // The copy is submitted at once, or it would overwrite the writes that are queued after it.
            let mut encoder = gpu.encoder(self.label);
            encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, old.size());
            gpu.submit(encoder);
        }
    }

    /// Writes within what it has room for.
    pub(crate) fn write_at(&self, gpu: &Gpu, offset: u64, bytes: &[u8], uploads: &mut UploadCounter) {
        gpu.queue.write_buffer(&self.buffer, offset, bytes);
        uploads.count_write(bytes.len());
    }

    /// Replaces the contents with one write. Returns whether the buffer itself was replaced.
    pub(crate) fn write(&mut self, gpu: &Gpu, bytes: &[u8], uploads: &mut UploadCounter) -> bool {
        let was_replaced = self.reserve(gpu, bytes.len() as u64).is_some();
        if !bytes.is_empty() {
            self.write_at(gpu, 0, bytes, uploads);
        }
        was_replaced
    }
}

/// A uniform buffer of one value.
#[derive(Debug)]
pub(crate) struct Uniform<T> {
    pub(crate) buffer: wgpu::Buffer,
    /// The value that the buffer holds.
    value: T,
}

impl<T: Pod> Uniform<T> {
    pub(crate) fn new(gpu: &Gpu, label: &str) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self { buffer: create(gpu, label, usage, size_of::<T>() as u64), value: T::zeroed() }
    }

    /// Writes a value, unless the buffer holds it already.
    pub(crate) fn set(&mut self, gpu: &Gpu, value: T) {
        if bytemuck::bytes_of(&value) != bytemuck::bytes_of(&self.value) {
            self.value = value;
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&value));
        }
    }
}
