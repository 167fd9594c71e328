//! `dense<…>`, `sparse<…>` and `dense_resource<…>`.

use foldir_numeric::{Element, Int, Tensor};

use super::{Hole, Printer};
use crate::{Elements, ElementsData, Type, TypeKind, Version};

impl Printer<'_> {
    pub(super) fn elements(&mut self, elements: &Elements) {
        match elements.data() {
            ElementsData::Resource(resource) => {
                self.text("dense_resource<");
                self.hole(Hole::ResourceName(resource.clone()));
            }
            ElementsData::Sparse { indices, values }
                if !self.elides(indices) && !self.elides(values) =>
            {
                self.text("sparse<");
                if values.ty().element_count() != Some(0) {
                    self.indices(indices);
                    self.text(", ");
                    self.literal(values, true);
                }
            }
            ElementsData::Encoded(numbers) => {
                self.text("dense<");
                self.ty(elements.ty());
                self.text(" : ");
                self.typed_items(numbers);
            }
            ElementsData::Dense(_) | ElementsData::Strings(_) if !self.elides(elements) => {
                self.text("dense<");
                self.literal(elements, true);
            }
            _ => self.text("dense_resource<__elided__"),
        }
        self.text(">");
    }

    fn elides(&self, elements: &Elements) -> bool {
        self.options
            .elide_elements_over
            .is_some_and(|limit| elements.ty().element_count() > Some(limit))
            && elements.splat_bits().is_none()
            && !matches!(elements.data(), ElementsData::Strings(strings) if strings.len() == 1)
    }

    fn literal(&mut self, elements: &Elements, allows_hex: bool) {
        let (shape, element) = (elements.ty().shape().unwrap_or_default(), elements.ty().element());
        match elements.data() {
            ElementsData::Strings(strings) => {
                let shape = if strings.len() == 1 { &[] } else { shape };
                self.rows(shape, strings.iter(), |printer, text| printer.string(text));
            }
            ElementsData::Dense(value) => {
                let is_large =
                    self.options.hex_over.is_some_and(|limit| value.len() as u64 > limit);
                match elements.written_splat() {
                    Some(bits) => self.number(element, &bits),
                    None if allows_hex && is_large => self.hex(element, value),
                    None => self
                        .rows(shape, value.iter(), |printer, bits| printer.number(element, &bits)),
                }
            }
            ElementsData::Sparse { .. } | ElementsData::Encoded(_) | ElementsData::Resource(_) => {
                self.elements(elements)
            }
        }
    }

    /// A lone number is read as one index, so more than one are listed even if they are alike.
    fn indices(&mut self, indices: &Elements) {
        match (indices.ty().shape().unwrap_or_default(), indices.to_tensor()) {
            (&[count, 0], _) => self.list("[", "]", 0..count, |printer, _| printer.text("[]")),
            (shape @ [(2..), ..], Some(all)) => {
                self.rows(shape, all.iter(), |printer, bits| printer.number(Type::I64, &bits));
            }
            _ => self.literal(indices, false),
        }
    }

    /// Writes each number with its type.
    fn typed_items(&mut self, numbers: &Elements) {
        let (Some(value), ty) = (numbers.to_tensor(), numbers.ty()) else { return };
        let shape = ty.shape().filter(|_| value.splat_value().is_none());
        let count = if shape.is_some() { value.len() } else { 1 };
        self.rows(shape.unwrap_or_default(), value.iter().take(count), |printer, bits| {
            printer.number(ty.element(), &bits);
            printer.list(" : ", "", [ty.element()], Self::ty);
        });
    }

    fn hex(&mut self, element: Type, value: &Tensor) {
        let packed = || {
            let bytes = value.to_packed_bits().ok()?;
            Tensor::from_blob(Element::Int(8), &[bytes.len()], bytes.into())
        };
        let packed =
            (element.width() == Some(1) && self.version == Version::Llvm22).then(packed).flatten();
        self.text("\"0x");
        self.hole(Hole::Hex(Box::new(packed.unwrap_or_else(|| value.clone()))));
        self.text("\"");
    }

    #[inline]
    fn number(&mut self, element: Type, bits: &Int) {
        let TypeKind::Complex(part) = *element.kind() else {
            self.scalar(if element.width() == Some(1) { Type::BOOL } else { element }, bits);
            return;
        };
        let mut bytes = Vec::new();
        bits.write_le_bytes(&mut bytes);
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        for (before, half) in [("(", real), (",", imaginary)] {
            self.text(before);
            self.number(part, &Int::from_le_bytes(part.width().unwrap_or(0), half));
        }
        self.text(")");
    }

    /// Writes `items` as nested lists of `shape`.
    fn rows<T>(
        &mut self,
        shape: &[i64],
        items: impl Iterator<Item = T>,
        print: impl Fn(&mut Self, T),
    ) {
        let mut position = smallvec::SmallVec::<[i64; 6]>::from_elem(0, shape.len());
        let mut closed = shape.len();
        self.separated(items, |printer, item| {
            (0..closed).for_each(|_| printer.text("["));
            print(printer, item);
            closed = 0;
            for (index, &extent) in position.iter_mut().zip(shape).rev() {
                *index = (*index + 1) % extent;
                if *index != 0 {
                    break;
                }
                printer.text("]");
                closed += 1;
            }
        });
    }
}
