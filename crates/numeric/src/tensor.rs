//! Tensors: shared storage seen through a shape.

mod assemble;
mod block;
mod cells;
mod compare;
mod indexed;
mod lanes;
mod layout;
mod palette;
mod poison;
mod rearrange;
mod stream;
mod strided;
mod update;

use std::fmt;
use std::sync::{Arc, LazyLock};

use bitvec::prelude::*;
use smallvec::SmallVec;

use self::cells::Cells;
pub use self::indexed::Indexing;
pub(crate) use self::lanes::{Lanes, Output, fill_lanes, for_each_chunk};
use self::layout::Layout;
pub(crate) use self::palette::PALETTE_LEN;
pub use self::rearrange::Span;
pub use self::stream::{Piece, write_pieces};
use self::strided::View;
use crate::{Blob, Context, Element, Fault, Int};

type Shape = SmallVec<[usize; 4]>;

/// The eight booleans that each byte packs.
static FLAGS_OF_BYTE: LazyLock<[[u8; 8]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| std::array::from_fn(|bit| byte.view_bits::<Lsb0>()[bit].into()))
});

/// An immutable array of any rank; rank 0 is a scalar. Cloning is cheap.
///
/// A tensor is a splat, which holds one value, or a strided view of a shared [`Blob`], so
/// transposes, slices and reshapes copy nothing. Equality and hashing go by element kind, shape,
/// bits and poison, never by how those are stored.
#[derive(Clone)]
pub struct Tensor {
    element: Element,
    shape: Shape,
    data: Data,
    /// A boolean tensor of the same shape, present only if some element is poison.
    poison: Option<Arc<Tensor>>,
}

/// A tensor of fewer than two elements is always a splat.
#[derive(Clone)]
enum Data {
    Splat(Int),
    View(Arc<View>),
}

/// The number of elements in `shape`, saturating.
pub(crate) fn element_count(shape: &[usize]) -> usize {
    shape.iter().copied().fold(1, usize::saturating_mul)
}

impl Tensor {
    /// A tensor of rank 0. `value` must have the element's width.
    #[inline]
    pub fn scalar(element: Element, value: Int) -> Self {
        Self::splat(element, &[], value)
    }

    /// A tensor whose elements are all `value`, which must have the element's width.
    #[inline]
    pub fn splat(element: Element, shape: &[usize], value: Int) -> Self {
        debug_assert_eq!(value.width(), element.width());
        Self { element, shape: Shape::from_slice(shape), data: Data::Splat(value), poison: None }
    }

    /// A tensor whose bits are all zero.
    pub fn zeros(element: Element, shape: &[usize]) -> Self {
        Self::splat(element, shape, Int::zero(element.width()))
    }

    /// Reads `blob` in MLIR's dense layout: row-major, little endian, [`Element::stored_bytes`]
    /// each. Bits above the width are ignored. Nothing is decoded or copied yet.
    ///
    /// Returns `None` if the blob has the wrong length.
    pub fn from_blob(element: Element, shape: &[usize], blob: Blob) -> Option<Self> {
        let len = element_count(shape);
        (len.checked_mul(element.stored_bytes())? == blob.len()).then(|| {
            let view = View::new(Cells::dense(element, blob), Layout::contiguous(len));
            Self::from_view(element, shape, view)
        })
    }

    /// Booleans packed eight to a byte, lowest bit first, or `None` if the length is wrong.
    pub fn from_packed_bits(shape: &[usize], bytes: &[u8]) -> Option<Self> {
        let len = element_count(shape);
        if len.div_ceil(8) != bytes.len() {
            return None;
        }
        let lanes: Vec<_> = bytes.iter().map(|&byte| FLAGS_OF_BYTE[usize::from(byte)]).collect();
        let cells = Cells::lanes(Element::BOOL, lanes.into_flattened().into());
        Some(Self::from_view(Element::BOOL, shape, View::new(cells, Layout::contiguous(len))))
    }

    /// The elements of a boolean tensor, packed eight to a byte, lowest bit first.
    pub fn to_packed_bits(&self) -> Result<Vec<u8>, Fault> {
        if self.element != Element::BOOL {
            return Err(Fault::unsupported("packing elements wider than a bit"));
        }
        let flags = self.materialized(&Context::default())?;
        let flags = flags.lanes::<u8>(0..self.len());
        let pack = |flags: &[u8]| flags.iter().rev().fold(0, |byte, flag| byte << 1 | flag);
        let (whole, rest) = flags.as_chunks::<8>();
        let last = (!rest.is_empty()).then(|| pack(rest));
        Ok(whole.iter().map(|flags| pack(flags)).chain(last).collect())
    }

    /// A tensor of `values` in row-major order, one for each element and of its width.
    pub fn from_ints(
        element: Element,
        shape: &[usize],
        values: impl IntoIterator<Item = Int>,
    ) -> Result<Self, Fault> {
        let mismatch = || Fault::undefined("the values do not match the tensor's type");
        let mut values = values.into_iter();
        let mut next = || values.next().filter(|value| value.width() == element.width());
        let tensor = if element_count(shape) == 1 {
            Self::splat(element, shape, next().ok_or_else(mismatch)?)
        } else {
            let mut output = Output::new(element, shape, &[], &Context::default())?;
            for lane in output.lanes_mut().chunks_exact_mut(element.lane_bytes()) {
                fill_lanes(&next().ok_or_else(mismatch)?, lane);
            }
            output.finish()
        };
        if values.next().is_some() { Err(mismatch()) } else { Ok(tensor) }
    }

    fn from_view(element: Element, shape: &[usize], view: View) -> Self {
        if shape.contains(&0) || element.width() == 0 {
            return Self::zeros(element, shape);
        }
        let data = if view.layout.axes.iter().all(|axis| axis.stride == 0) {
            Data::Splat(view.get(0))
        } else {
            Data::View(Arc::new(view))
        };
        Self { element, shape: Shape::from_slice(shape), data, poison: None }
    }

    #[inline]
    fn view(&self) -> Option<&View> {
        match &self.data {
            Data::Splat(_) => None,
            Data::View(view) => Some(view),
        }
    }

    /// The value of a tensor that is stored as a splat. Unlike [`Self::splat_value`] this reads no
    /// data, and it gives an arbitrary value for an empty tensor.
    #[inline]
    pub fn stored_splat(&self) -> Option<&Int> {
        match &self.data {
            Data::Splat(value) => Some(value),
            Data::View(_) => None,
        }
    }

    /// The kind of the elements.
    #[inline]
    pub fn element(&self) -> Element {
        self.element
    }

    /// The element kind of both tensors.
    #[inline]
    pub(crate) fn common_element(&self, other: &Self) -> Result<Element, Fault> {
        if self.element() != other.element() {
            return Err(Fault::undefined("the operands' element types differ"));
        }
        Ok(self.element())
    }

    /// The extent of each dimension.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of dimensions.
    #[inline]
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements, saturating.
    #[inline]
    pub fn len(&self) -> usize {
        element_count(&self.shape)
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The element at a row-major `index`, which must be below [`Self::len`].
    #[inline]
    pub fn get(&self, index: usize) -> Int {
        match &self.data {
            Data::Splat(value) => value.clone(),
            Data::View(view) => view.get(index),
        }
    }

    /// The elements in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Int> + '_ {
        let (len, lane_bytes) = (self.len(), self.element.lane_bytes());
        let run_len = (4096 / lane_bytes).max(1);
        let (mut run, mut lanes) = (0..0, Lanes::<u8>::Borrowed(&[]));
        (0..len).map(move |index| {
            if let Some(value) = self.stored_splat() {
                return value.clone();
            }
            if !run.contains(&index) {
                run = index..len.min(index + run_len);
                lanes = self.lanes(run.clone());
            }
            let lane = &lanes[(index - run.start) * lane_bytes..][..lane_bytes];
            Int::from_le_bytes(self.element.width(), lane)
        })
    }

    /// The same bits as elements of another kind of the same width.
    pub fn bitcast(&self, element: Element) -> Result<Self, Fault> {
        if element.width() != self.element.width() {
            return Err(Fault::undefined("a bitcast must keep the width"));
        }
        Ok(Self { element, ..self.clone() })
    }

    /// The same value, copied if it keeps alive an owned buffer much larger than itself, as a
    /// small slice would.
    #[inline]
    pub fn unpinned(self, context: &Context) -> Result<Self, Fault> {
        let is_wasteful = |tensor: &Self| {
            tensor.view().is_some_and(|view| {
                let needed = view.layout.distinct().len() * tensor.element.lane_bytes();
                view.cells.blob.pinned_bytes() > 2 * needed + 1024
            })
        };
        let copy = |tensor: &Self| {
            context.charge_each(tensor.distinct().len(), tensor.element.lane_bytes())?;
            tensor.repacked(context)
        };
        let mut values = if is_wasteful(&self) { copy(&self)? } else { self };
        if let Some(mask) = values.poison.as_mut().filter(|mask| is_wasteful(mask)) {
            *mask = Arc::new(copy(mask)?);
        }
        Ok(values)
    }

    /// The same value, fit to be kept: it is [unpinned](Self::unpinned), and can be hashed without
    /// mapping the pages of its input again.
    #[must_use]
    pub fn compact(self) -> Self {
        if self.view().is_none() && !self.has_poison() {
            return self;
        }
        let compact = self.clone().unpinned(&Context::default()).unwrap_or(self);
        if let Some(view) = compact.view().filter(|view| view.cells.blob.pinned_bytes() == 0) {
            compact.sample(view);
        }
        compact
    }
}

/// The scalar `false`, which is what stays behind when a tensor is taken.
impl Default for Tensor {
    fn default() -> Self {
        Self::zeros(Element::BOOL, &[])
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        write!(f, "Tensor<{:?} x {:?}>", self.shape(), self.element)?;
        let mut list = f.debug_list();
        for (index, value) in self.iter().take(SHOWN).enumerate() {
            list.entry(if self.is_poison_at(index) { &"poison" } else { &value });
        }
        if self.len() > SHOWN { list.finish_non_exhaustive() } else { list.finish() }
    }
}
