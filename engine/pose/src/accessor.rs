//! Reading accessors: typed, strided and sparse arrays in the binary chunk.

use gltf::json::Index;
use gltf::json::accessor::{Accessor, ComponentType, Type, sparse::Sparse};

use crate::Error;
use crate::document::{Document, finite, item, known};
use crate::error::invalid;

impl Document<'_> {
    /// How many elements an accessor claims. Charge them to a quota before reading.
    pub(crate) fn count(&self, index: Index<Accessor>) -> Result<usize, Error> {
        Ok(usize::try_from(item(&self.root.accessors, index, "accessor")?.count.0).unwrap_or(usize::MAX))
    }

    /// How many numbers make one element.
    pub(crate) fn width(&self, index: Index<Accessor>) -> Result<usize, Error> {
        let shape = known(&item(&self.root.accessors, index, "accessor")?.type_, "accessor's type")?;
        if matches!(shape, Type::Mat2 | Type::Mat3) {
            return Err(invalid!("accessor {index} holds small matrices, which nothing in a model uses"));
        }
        Ok(shape.multiplicity())
    }

    /// The finite numbers of an accessor that must have `count` elements of `width` numbers.
    pub(crate) fn numbers(&self, index: Index<Accessor>, count: usize, width: usize) -> Result<Vec<f32>, Error> {
        let found = (self.count(index)?, self.width(index)?);
        if found != (count, width) {
            return Err(invalid!(
                "accessor {index} has {} elements of {} numbers, where {count} of {width} are needed",
                found.0,
                found.1
            ));
        }
        let accessor = &self.root.accessors[index.value()];
        self.decode(accessor, count, width).map_err(|error| error.at(format_args!("accessor {index}")))
    }

    pub(crate) fn elements<const N: usize>(
        &self,
        index: Index<Accessor>,
        count: usize,
    ) -> Result<Vec<[f32; N]>, Error> {
        Ok(self.numbers(index, count, N)?.as_chunks().0.to_vec())
    }

    fn decode(&self, accessor: &Accessor, count: usize, width: usize) -> Result<Vec<f32>, Error> {
        let kind = known(&accessor.component_type, "componentType")?.0;
        let format = Format { kind, normalized: accessor.normalized, width };
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                let (bytes, stride) = self.view(view)?;
                format.read(bytes, accessor.byte_offset.map_or(0, |offset| offset.0), stride, count)?
            }
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, format, &mut numbers)?;
        }
        finite(&numbers, "it")?;
        Ok(numbers)
    }

    fn substitute(&self, sparse: &Sparse, format: Format, numbers: &mut [f32]) -> Result<(), Error> {
        let count = numbers.len() / format.width;
        if sparse.count.0 > count as u64 {
            return Err(invalid!("it has {} sparse values for {count} elements", sparse.count.0));
        }
        let (indices, values, changed) = (&sparse.indices, &sparse.values, sparse.count.0 as usize);
        let kind = known(&indices.component_type, "sparse componentType")?.0;
        let scalar = Format { kind, normalized: false, width: 1 };
        let places = scalar.read(self.view(indices.buffer_view)?.0, indices.byte_offset.0, None, changed)?;
        let values = format.read(self.view(values.buffer_view)?.0, values.byte_offset.0, None, changed)?;
        for (&place, value) in places.iter().zip(values.chunks_exact(format.width)) {
            let place = index_below(place, count, "sparse index")?;
            numbers[place * format.width..][..format.width].copy_from_slice(value);
        }
        Ok(())
    }
}

/// A number as an index into `count` things. Every limit is below 2²⁴, so `f32` holds each valid index exactly.
pub(crate) fn index_below(number: f32, count: usize, what: &str) -> Result<usize, Error> {
    let index = number as usize;
    if index as f32 == number && index < count {
        Ok(index)
    } else {
        Err(invalid!("{what} {number} is out of range: there are {count}"))
    }
}

#[derive(Clone, Copy)]
struct Format {
    kind: ComponentType,
    normalized: bool,
    width: usize,
}

impl Format {
    fn read(self, bytes: &[u8], offset: u64, stride: Option<usize>, count: usize) -> Result<Vec<f32>, Error> {
        let size = self.kind.size() * self.width;
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            return Err(invalid!("its elements of {size} bytes overlap at a stride of {stride}"));
        }
        let bytes = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default();
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(size) > bytes.len() {
            return Err(invalid!("its {count} elements run past the end of their buffer view"));
        }
        let mut numbers = Vec::with_capacity(count * self.width);
        for element in bytes.chunks(stride).take(count) {
            numbers.extend(element[..size].chunks_exact(self.kind.size()).map(|bytes| self.number(bytes)));
        }
        Ok(numbers)
    }

    fn number(self, b: &[u8]) -> f32 {
        let (number, full) = match self.kind {
            ComponentType::I8 => (f32::from(b[0] as i8), 127.0),
            ComponentType::U8 => (f32::from(b[0]), 255.0),
            ComponentType::I16 => (f32::from(i16::from_le_bytes([b[0], b[1]])), 32_767.0),
            ComponentType::U16 => (f32::from(u16::from_le_bytes([b[0], b[1]])), 65_535.0),
            ComponentType::U32 => return u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32,
            ComponentType::F32 => return f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        };
        if self.normalized { (number / full).max(-1.0) } else { number }
    }
}
