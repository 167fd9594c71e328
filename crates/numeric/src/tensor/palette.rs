//! Tensors that store a byte for each element, and so have few distinct values.
//!
//! A function of such a tensor need only be applied to those values. Its result shares the bytes
//! and looks each up when it is read, so a chain of casts and scalings costs a single pass, and a
//! dequantized weight takes no more memory than the quantized one.

use super::cells::Cells;
use super::lanes::has_room;
use super::layout::Layout;
use super::strided::View;
use super::{Output, Tensor};
use crate::Context;

/// The number of values in a palette.
pub(crate) const PALETTE_LEN: usize = 256;

impl Tensor {
    /// The value that each byte stands for, if a byte is stored for each element.
    pub(crate) fn palette(&self) -> Option<Self> {
        let cells = &self.view().filter(|view| view.cells.are_bytes())?.cells;
        let view = View::new(cells.every_byte(), Layout::contiguous(PALETTE_LEN));
        Some(Self::from_view(self.element, &[PALETTE_LEN], view))
    }

    /// The same bytes, standing for the values and the poison of another [`Self::palette`], if a
    /// tensor of those is within bounds.
    pub(crate) fn with_palette(&self, palette: &Self, context: &Context) -> Option<Self> {
        let view =
            self.view().filter(|view| view.cells.are_bytes() && palette.element.width() <= 64)?;
        has_room(palette.element, &self.shape, &[self], context.limits()).then_some(())?;
        let pick = |palettes: &[&Self]| {
            let (element, lanes) = (palettes[0].element, Output::copy_of(palettes[0], context)?);
            let cells = Cells::picking(element, view.cells.blob.clone(), lanes.into_buffer());
            Ok(Self::from_view(element, &self.shape, View::new(cells, view.layout.clone())))
        };
        Self::moving_poison(&[palette], pick).ok()
    }
}
