//! Slices, taken and put back.

use itertools::Itertools;

use crate::generate::Generator;
use crate::generate::numbers::Domain;
use crate::generate::types::{Extent, Type};

/// A part of a tensor. Later steps use it again, to undo or repeat an earlier one.
#[derive(Clone)]
pub(in crate::generate) struct Window {
    whole: Vec<usize>,
    /// The extents of the part, which may lack some that are 1.
    part: Vec<Extent>,
    /// `[offsets] [sizes] [strides]`
    text: String,
}

impl Generator {
    fn earlier_window(&mut self, suits: impl Fn(&Window) -> bool) -> Option<Window> {
        self.windows.iter().rfind(|window| suits(window)).filter(|_| self.dice.chance(60)).cloned()
    }

    /// Places `sizes` somewhere in `whole`.
    fn place_window(&mut self, whole: Vec<usize>, sizes: &[Extent], part: Vec<Extent>) -> Window {
        let (mut offsets, mut strides) = (Vec::new(), Vec::new());
        for (&extent, size) in whole.iter().zip(sizes) {
            let span = |stride: usize| size.size.saturating_sub(1) * stride + 1;
            let stride = self.dice.pick(&[1, 1, 1, 2, 3]);
            let stride = if span(stride) <= extent { stride } else { 1 };
            let offset = self.dice.count(0..=extent.saturating_sub(span(stride)));
            // The verifier rejects a static offset into an empty axis, or past the end of another.
            offsets.push(match self.dice.chance(self.leanings.reckless) {
                true => Extent { size: extent, is_static: false },
                false if extent == 0 => Extent { size: 0, is_static: false },
                false => self.maybe_static(offset),
            });
            strides.push(self.maybe_static(stride));
        }
        let text = [&offsets[..], sizes, &strides].map(|list| self.mixed_list(list)).join(" ");
        self.windows.push(Window { whole, part, text });
        self.windows[self.windows.len() - 1].clone()
    }

    fn window_within(&mut self, whole: Vec<usize>) -> Window {
        self.earlier_window(|window| window.whole == whole).unwrap_or_else(|| {
            let is_all = self.dice.chance(15);
            let size = |&extent: &usize| {
                let some = self.dice.count(0..=extent);
                let size =
                    if is_all { extent } else { self.dice.pick(&[extent, 1, some.max(1), some]) };
                self.maybe_static(size.min(extent))
            };
            let sizes = whole.iter().map(size).collect_vec();
            let is_kept = |size: &Extent| *size != Extent::fixed(1) || self.dice.chance(60);
            let part = sizes.iter().copied().filter(is_kept).collect();
            self.place_window(whole, &sizes, part)
        })
    }

    fn window_around(&mut self, part: &[Extent]) -> Window {
        self.earlier_window(|window| window.part == part).unwrap_or_else(|| {
            let mut sizes = part.to_vec();
            while sizes.is_empty() || self.dice.chance(25) {
                sizes.insert(self.dice.count(0..=sizes.len()), Extent::fixed(1));
            }
            let whole =
                sizes.iter().map(|size| size.size + self.dice.pick(&[0, 0, 1, 3])).collect();
            self.place_window(whole, &sizes, part.to_vec())
        })
    }
}

pub(super) fn extract(g: &mut Generator) {
    let source = g.ranked_tensor(1);
    let Window { part, text, .. } = g.window_within(source.ty.shape());
    let ty = Type::ranked(source.ty.element, part);
    g.emit(&ty, format!("tensor.extract_slice {source}{text} : {} to {ty}", source.ty));
}

/// Cuts a piece from an axis and pads it to a fixed size, as tiling a loop does; then another.
pub(super) fn tile(g: &mut Generator) {
    let mut source = g.non_empty_tensor(1);
    let fill = g.constant(&Type::scalar(source.ty.element), &Domain::Any);
    for _ in 0..g.dice.count(1..=2) {
        let (axis, rank) = (g.dice.below(source.ty.rank()), source.ty.rank());
        let along = |extent| {
            (0..rank).map(|at| if at == axis { extent } else { Extent::fixed(0) }).collect_vec()
        };
        let (whole, mut sizes) = (source.ty.extents[axis].size, source.ty.extents.clone());
        let (size, padding) = (g.dice.count(1..=whole), g.dice.count(1..=2));
        let offset = g.dice.count(0..=whole - size);
        let [size, offset, padding] = [size, offset, padding].map(|number| g.maybe_static(number));
        sizes[axis] = size;
        let lists = [
            along(offset),
            sizes.clone(),
            vec![Extent::fixed(1); rank],
            along(Extent::fixed(0)),
            along(padding),
        ];
        let [offsets, extents, strides, low, high] = lists.map(|list| g.mixed_list(&list));
        let mut ty = Type::ranked(source.ty.element, sizes);
        let op = format!("tensor.extract_slice {source}{offsets} {extents} {strides}");
        let piece = g.emit(&ty, format!("{op} : {} to {ty}", source.ty));
        ty.extents[axis] = Extent::fixed(size.size + padding.size);
        let position = (0..rank).map(|_| g.fresh(&Type::INDEX)).collect_vec();
        let region = g.labelled_region(&position, |_| format!("tensor.yield {fill} : {}", fill.ty));
        source = g.emit(
            &ty,
            format!("tensor.pad {piece} low{low} high{high} {region} : {} to {ty}", piece.ty),
        );
    }
}

pub(super) fn insert(g: &mut Generator) {
    let (source, destination, window) = if g.dice.chance(50) {
        let destination = g.ranked_tensor(1);
        let window = g.window_within(destination.ty.shape());
        (g.outcome(&Type::ranked(destination.ty.element, window.part.clone())), destination, window)
    } else {
        let source = g.ranked_tensor(0);
        let window = g.window_around(&source.ty.extents);
        let is_whole = |ty: &Type| ty.is_ranked_tensor() && ty.shape() == window.whole;
        let destination = g.subject(
            |ty| is_whole(ty) && ty.element == source.ty.element,
            |g| g.blurred(source.ty.element, &window.whole),
        );
        (source, destination, window)
    };
    let (text, ty) = (window.text, &destination.ty);
    g.emit(
        ty,
        format!("tensor.insert_slice {source} into {destination}{text} : {} into {ty}", source.ty),
    );
}
