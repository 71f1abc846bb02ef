//! Reading accessors: typed, strided and sparse arrays in the binary chunk.
//!
//! An accessor is `count` elements, each of `width` numbers. Three positions are 3 elements of 3 numbers, and are read
//! as 9 `f32`s whatever type they are stored in. A sparse accessor then replaces some elements with others.

use gltf::json::Index;
use gltf::json::accessor::{Accessor, ComponentType, Type, sparse::Sparse};

use super::checks::{check_finite, checked_enum, checked_index, look_up};
use super::document::Document;
use crate::error::{Error, invalid};

impl Document<'_> {
    /// The number of elements that an accessor claims. Charge them to a quota before reading them.
    pub(super) fn element_count(&self, index: Index<Accessor>) -> Result<usize, Error> {
        let accessor = look_up(&self.root.accessors, index, "accessor")?;
        Ok(usize::try_from(accessor.count.0).unwrap_or(usize::MAX))
    }

    /// The number of numbers in one element of an accessor.
    pub(super) fn element_width(&self, index: Index<Accessor>) -> Result<usize, Error> {
        let accessor = look_up(&self.root.accessors, index, "accessor")?;
        let shape = checked_enum(&accessor.type_, "accessor's type")?;
        if matches!(shape, Type::Mat2 | Type::Mat3) {
            return Err(invalid!("accessor {index} holds small matrices, which nothing in a model uses"));
        }
        Ok(shape.multiplicity())
    }

    /// Reads the numbers of an accessor, which must have `count` elements of `width` finite numbers.
    pub(super) fn read_numbers(&self, index: Index<Accessor>, count: usize, width: usize) -> Result<Vec<f32>, Error> {
        let actual_count = self.element_count(index)?;
        let actual_width = self.element_width(index)?;
        if actual_count != count || actual_width != width {
            return Err(invalid!(
                "accessor {index} has {actual_count} elements of {actual_width} numbers, where {count} of {width} are needed"
            ));
        }
        let accessor = &self.root.accessors[index.value()];
        self.decode(accessor, count, width).map_err(|error| error.located_in(format_args!("accessor {index}")))
    }

    /// Reads the elements of an accessor, which must have `count` of them, each of `WIDTH` finite numbers.
    pub(super) fn read_elements<const WIDTH: usize>(
        &self,
        index: Index<Accessor>,
        count: usize,
    ) -> Result<Vec<[f32; WIDTH]>, Error> {
        let numbers = self.read_numbers(index, count, WIDTH)?;
        let (elements, _) = numbers.as_chunks();
        Ok(elements.to_vec())
    }

    fn decode(&self, accessor: &Accessor, count: usize, width: usize) -> Result<Vec<f32>, Error> {
        let component_type = checked_enum(&accessor.component_type, "componentType")?.0;
        let format = ElementFormat { component_type, normalized: accessor.normalized, width };
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                let view = self.buffer_view(view)?;
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                format.read(view.bytes, offset, view.stride, count)?
            }
            // glTF defines an accessor with no view as all zeros.
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, format, &mut numbers)?;
        }
        check_finite(&numbers, "it")?;
        Ok(numbers)
    }

    fn apply_sparse(&self, sparse: &Sparse, format: ElementFormat, numbers: &mut [f32]) -> Result<(), Error> {
        let element_count = numbers.len() / format.width;
        if sparse.count.0 > element_count as u64 {
            return Err(invalid!("it has {} sparse values for {element_count} elements", sparse.count.0));
        }
        let sparse_count = sparse.count.0 as usize;

        let component_type = checked_enum(&sparse.indices.component_type, "sparse componentType")?.0;
        let index_format = ElementFormat { component_type, normalized: false, width: 1 };
        let index_bytes = self.buffer_view(sparse.indices.buffer_view)?.bytes;
        let indices = index_format.read(index_bytes, sparse.indices.byte_offset.0, None, sparse_count)?;
        let value_bytes = self.buffer_view(sparse.values.buffer_view)?.bytes;
        let values = format.read(value_bytes, sparse.values.byte_offset.0, None, sparse_count)?;

        for (&index, element) in indices.iter().zip(values.chunks_exact(format.width)) {
            let start = checked_index(index, element_count, "sparse index")? * format.width;
            numbers[start..start + format.width].copy_from_slice(element);
        }
        Ok(())
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
struct ElementFormat {
    component_type: ComponentType,
    /// Whether an integer stands for its share of its type's greatest value.
    normalized: bool,
    /// The number of numbers in an element.
    width: usize,
}

impl ElementFormat {
    /// Reads `count` elements from `offset` on. With no stride, or one of 0, they follow each other with no gap.
    fn read(self, view: &[u8], offset: u64, stride: Option<usize>, count: usize) -> Result<Vec<f32>, Error> {
        let component_bytes = self.component_type.size();
        let element_bytes = component_bytes * self.width;
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(element_bytes);
        if stride < element_bytes {
            return Err(invalid!("its elements of {element_bytes} bytes overlap at a stride of {stride}"));
        }

        let bytes = usize::try_from(offset).ok().and_then(|offset| view.get(offset..)).unwrap_or_default();
        // The last element needs only its own bytes, and not a whole stride.
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(element_bytes) > bytes.len() {
            return Err(invalid!("its {count} elements run past the end of their buffer view"));
        }

        let mut numbers = Vec::with_capacity(count * self.width);
        for element in bytes.chunks(stride).take(count) {
            let components = element[..element_bytes].chunks_exact(component_bytes);
            numbers.extend(components.map(|component| self.decode_component(component)));
        }
        Ok(numbers)
    }

    fn decode_component(self, bytes: &[u8]) -> f32 {
        match self.component_type {
            ComponentType::I8 => self.scale(f32::from(bytes[0] as i8), i8::MAX.into()),
            ComponentType::U8 => self.scale(f32::from(bytes[0]), u8::MAX.into()),
            ComponentType::I16 => self.scale(i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
            ComponentType::U16 => self.scale(u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as f32,
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn scale(self, integer: f32, greatest: f32) -> f32 {
        // A signed type's least value is one beyond the negative of its greatest, and stands for −1 too.
        if self.normalized { (integer / greatest).max(-1.0) } else { integer }
    }
}
