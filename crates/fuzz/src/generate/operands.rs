//! Where operands come from: earlier values, constants in each of their spellings, and arguments.

use std::ops::Range;

use foldir_numeric::{FloatFormat, Int};
use itertools::Itertools;

use super::numbers::{self, Domain};
use super::program::{Value, mentions};
use super::types::{BF16, BOOL, Container, Extent, F16, F32, F64, I8, I16, I32, I64, Scalar, Type};
use super::{Generator, Size};

/// The elements of a large tensor: enough for the kernels to use threads.
const LARGE: usize = 1 << 20;

/// The float formats that every peer has.
pub(super) fn float_formats() -> impl Iterator<Item = FloatFormat> {
    FloatFormat::ALL.iter().copied().filter(|&format| format != FloatFormat::F8E5M3FNU)
}

impl Generator {
    pub(super) fn int_element(&mut self) -> Scalar {
        let widths =
            [1, 1, 1, 2, 3, 4, 7, 8, 8, 8, 13, 16, 16, 32, 32, 32, 33, 48, 64, 64, 65, 128, 200];
        // LLVM 24 does not compute on `i0`.
        let least = self.leanings.llvm_24.into();
        Scalar::Int(if self.dice.chance(1) { least } else { self.dice.habit(&widths) })
    }

    pub(super) fn float_element(&mut self) -> Scalar {
        let all = float_formats().map(Scalar::Float);
        self.dice.habit(&all.chain([F16, BF16, F32, F64].repeat(3)).chain([F32; 4]).collect_vec())
    }

    pub(super) fn any_element(&mut self) -> Scalar {
        let (int, float) = (self.int_element(), self.float_element());
        self.dice.habit(&[int, float, Scalar::Index, BOOL, I8, I16, I32, I32, I64, F32])
    }

    /// An extent: mostly tiny, and at times long enough for a vector loop.
    pub(super) fn extent(&mut self) -> usize {
        match self.dice.below(50) {
            0 if !self.leanings.is_tosa => 0,
            1 | 2 => self.dice.count(7..=40),
            _ => self.dice.pick(&[1, 1, 2, 2, 3, 4, 4, 6]),
        }
    }

    pub(super) fn shape(&mut self, rank: usize) -> Vec<usize> {
        let mut shape = (0..rank).map(|_| self.extent()).collect_vec();
        while shape.iter().product::<usize>() > 300 {
            shape[self.dice.below(rank)] = 2;
        }
        if self.leanings.size == Size::LargeTensors && rank > 0 {
            let count = shape.iter().product::<usize>().max(1);
            shape[self.dice.below(rank)] *= LARGE / count + self.dice.count(1..=9);
        }
        shape
    }

    pub(super) fn any_shape(&mut self, least_rank: usize) -> Vec<usize> {
        let rank = self.dice.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]);
        self.shape(rank.max(least_rank))
    }

    /// A ranked tensor type for this shape, which may not show all of it.
    pub(super) fn blurred(&mut self, element: Scalar, shape: &[usize]) -> Type {
        let extent = |&size| Extent { size, is_static: !self.dice.chance(self.leanings.dynamic) };
        Type::ranked(element, shape.iter().map(extent).collect())
    }

    /// A tensor type for this shape, which may not even show the rank.
    pub(super) fn very_blurred(&mut self, element: Scalar, shape: &[usize]) -> Type {
        if self.dice.chance(self.leanings.dynamic / 6) {
            Type { container: Container::Unranked, ..Type::tensor(element, shape) }
        } else {
            self.blurred(element, shape)
        }
    }

    /// A type for this shape that at times reads just like `other`, whatever that hides.
    pub(super) fn lookalike(&mut self, other: &Type, element: Scalar, shape: &[usize]) -> Type {
        if other.rank() != shape.len() || self.dice.chance(40) {
            return self.very_blurred(element, shape);
        }
        let extents =
            other.extents.iter().zip(shape).map(|(&extent, &size)| Extent { size, ..extent });
        Type { container: other.container, element, extents: extents.collect() }
    }

    /// Whether a step may make a tensor of this type larger.
    pub(super) fn has_room(&self, ty: &Type) -> bool {
        ty.count() <= if self.leanings.size == Size::LargeTensors { 2 * LARGE } else { 300 }
    }

    /// The value that a step works on: a recent one that `suits`, or a new one of type `fresh`.
    pub(super) fn subject(
        &mut self,
        suits: impl Fn(&Type) -> bool,
        fresh: impl FnOnce(&mut Self) -> Type,
    ) -> Value {
        let suitable =
            self.scope.iter().filter(|value| suits(&value.ty) && self.has_room(&value.ty));
        if let Some(value) = self.dice.recent(&suitable.collect_vec()) {
            return value.clone();
        }
        let ty = fresh(self);
        // Rules have most to do where the start of a chain is not known.
        if self.leanings.constants < 100 && self.dice.chance(70) {
            self.parameter(&ty, Domain::Any)
        } else {
            self.operand(&ty)
        }
    }

    fn poison(&mut self, ty: &Type) -> Value {
        self.emit(ty, format!("ub.poison : {ty}"))
    }

    /// The operands of the op that defines `value`, as far as they are visible.
    pub(super) fn sources(&self, value: &Value) -> Vec<Value> {
        let names = value.definition.iter().flat_map(|op| mentions(op));
        names
            .map_while(|name| self.scope.iter().find(|value| value.name == name))
            .cloned()
            .collect()
    }

    /// A constant whose elements are all one landmark.
    pub(super) fn landmark_splat(&mut self, ty: &Type) -> Value {
        let splats = std::mem::replace(&mut self.leanings.splats, 100);
        let constant = self.constant(&ty.to_static(), &Domain::Landmarks);
        self.leanings.splats = splats;
        if ty.is_static() { constant } else { self.cast(&constant, ty) }
    }

    /// A value of the same type as `value`, and often made like it or used to make it.
    pub(super) fn companion(&mut self, value: &Value) -> Value {
        let sources =
            self.sources(value).into_iter().filter(|source| source.ty == value.ty).collect_vec();
        let related = match self.dice.below(9) {
            0 => self.twin(value),
            1 | 2 if !sources.is_empty() => Some(self.dice.pick(&sources)),
            3..6 => Some(self.landmark_splat(&value.ty)),
            _ => None,
        };
        related.unwrap_or_else(|| self.operand(&value.ty))
    }

    /// Any value of type `ty`.
    pub(super) fn operand(&mut self, ty: &Type) -> Value {
        let same = self.scope.iter().filter(|value| value.ty == *ty).collect_vec();
        let roll = self.dice.below(100);
        let earlier = match roll {
            0..25 if !same.is_empty() => Some(self.dice.pick(&same).clone()),
            25..45 => self.dice.recent(&same).cloned(),
            _ => None,
        };
        match earlier {
            Some(value) if roll >= 33 => self.twin(&value).unwrap_or(value),
            Some(value) => value,
            None if roll >= 98 && ty.is_static() && !self.leanings.is_tosa => self.poison(ty),
            None => self.leaf(ty, Domain::Any),
        }
    }

    /// A value of type `ty`, for preference the latest.
    pub(super) fn outcome(&mut self, ty: &Type) -> Value {
        let latest = self.scope.iter().rfind(|value| value.ty == *ty).cloned();
        latest.filter(|_| self.dice.chance(50)).unwrap_or_else(|| self.operand(ty))
    }

    /// Writes the op that defines `value` again, mostly on another first operand.
    fn twin(&mut self, value: &Value) -> Option<Value> {
        let mut op = value.definition.clone()?;
        let first = self.sources(value).into_iter().next()?;
        if first.known.is_none() && first.ty.container != Container::Shape && self.dice.chance(75) {
            replace_first_use(&mut op, &first.name, &self.leaf(&first.ty, Domain::Any).name);
        }
        Some(self.emit(&value.ty, op))
    }

    /// Applies the latest op to its own result, if the types allow: `(x + 3) + 5`.
    pub(super) fn repeat(&mut self) {
        let Some(value) = self.scope.last().cloned() else { return };
        let (Some(mut op), sources) = (value.definition.clone(), self.sources(&value)) else {
            return;
        };
        let is_replaceable = |source: &Value| source.ty == value.ty && source.known.is_none();
        if !sources.first().is_some_and(is_replaceable) {
            return;
        }
        replace_first_use(&mut op, &sources[0].name, &value.name);
        if let [_, other] = &sources[..]
            && is_replaceable(other)
            && other.name != sources[0].name
            && other.ty.container != Container::Shape
            && self.dice.chance(40)
        {
            let last = uses_of(&op, &other.name).last();
            let leaf = self.leaf(&value.ty, Domain::NonZero);
            last.into_iter().for_each(|found| op.replace_range(found, &leaf.name));
        }
        self.emit(&value.ty, op);
    }

    /// A value that keeps its user defined by lying in `domain`, unless the function is reckless.
    pub(super) fn guarded(&mut self, ty: &Type, domain: Domain) -> Value {
        if self.dice.chance(self.leanings.reckless) {
            self.operand(ty)
        } else {
            self.leaf(ty, domain)
        }
    }

    /// A new constant or argument.
    pub(super) fn leaf(&mut self, ty: &Type, domain: Domain) -> Value {
        let is_constant = self.dice.chance(self.leanings.constants);
        let can_cast = ty.is_tensor() && (self.leanings.dynamic > 0 || !ty.is_static());
        if can_cast && (is_constant && !ty.is_static() || self.dice.chance(15)) {
            let source = match is_constant {
                true => self.constant(&ty.to_static(), &domain),
                false => {
                    let other = self.blurred(ty.element, &ty.shape());
                    self.parameter(&other, domain)
                }
            };
            self.cast(&source, ty)
        } else if is_constant {
            self.constant(ty, &domain)
        } else {
            self.parameter(ty, domain)
        }
    }

    pub(super) fn cast(&mut self, source: &Value, ty: &Type) -> Value {
        self.emit(ty, format!("tensor.cast {source} : {} to {ty}", source.ty))
    }

    pub(super) fn parameter(&mut self, ty: &Type, domain: Domain) -> Value {
        let parameter = Value { name: self.fresh_name("%a"), ..self.fresh(ty) };
        self.parameters.push((parameter.clone(), domain));
        self.scope.push(parameter.clone());
        parameter
    }

    /// A constant, of a type that is static.
    pub(super) fn constant(&mut self, ty: &Type, domain: &Domain) -> Value {
        let elements = self.elements(ty, domain);
        let op = if ty.container == Container::Shape {
            let values = format!("values = {}", numbers::attribute(ty, &elements));
            format!("{} {ty}", self.tosa_text("const_shape", &[], &values))
        } else {
            let attribute = self.spelling(ty, &elements, domain);
            if self.leanings.is_tosa
                && ty.is_tensor()
                && ty.count() > 0
                && ty.element != Scalar::Index
            {
                format!("\"tosa.const\"() <{{values = {attribute}}}> : () -> {ty}")
            } else {
                format!("arith.constant {attribute}")
            }
        };
        self.emit(ty, op)
    }

    /// One of the attributes that can hold `elements`.
    fn spelling(&mut self, ty: &Type, elements: &[Int], domain: &Domain) -> String {
        let (stored, width) = (numbers::attribute_type(ty), ty.element.width());
        let is_whole_bytes = width > 0 && width.is_multiple_of(8);
        if !ty.is_tensor() || elements.len() != ty.count() || elements.is_empty() {
            return numbers::attribute(ty, elements);
        }
        let roll = self.dice.below(if elements.len() > 1000 { 4 } else { 16 });
        match roll {
            0 | 1 if is_whole_bytes => {
                format!("dense<\"0x{}\"> : {stored}", numbers::hex(elements))
            }
            // `mlir-opt` crashes on a zero point that is a resource.
            2 | 3 if is_whole_bytes && elements.len() > 1 => {
                let name = self.fresh_symbol();
                self.function
                    .resources
                    .push(format!("{name}: \"0x10000000{}\"", numbers::hex(elements)));
                format!("dense_resource<{name}> : {stored}")
            }
            4 if ty.rank() > 0 && matches!(domain, Domain::Any) => {
                let position = ty.shape().into_iter().map(|size| self.dice.below(size)).join(", ");
                let value = numbers::literal(stored.element, &elements[0]);
                format!("sparse<[[{position}]], [{value}]> : {stored}")
            }
            _ => numbers::attribute(ty, elements),
        }
    }

    /// A value that holds `elements` on every input, whether or not the folder can tell.
    pub(super) fn exactly(&mut self, ty: &Type, elements: &[i64]) -> Value {
        let is_same = |value: &&Value| value.ty == *ty && value.known.as_deref() == Some(elements);
        if let Some(value) = self.scope.iter().rfind(is_same).filter(|_| self.dice.chance(75)) {
            return value.clone();
        }
        let domain = Domain::Exactly(elements.to_vec());
        let value = match self.leanings.is_tosa && self.dice.chance(80) {
            true => self.constant(ty, &domain),
            false => self.leaf(ty, domain),
        };
        self.know(value, elements)
    }

    /// An `index` that is `size` on every input: at times the extent of some tensor.
    pub(super) fn index(&mut self, size: usize) -> Value {
        let tensors = self.scope.iter().filter(|value| value.ty.is_tensor());
        let axes = tensors.flat_map(|tensor| {
            let axes = tensor.ty.extents.iter().positions(move |extent| extent.size == size);
            axes.map(move |axis| (tensor, axis))
        });
        match self.dice.recent(&axes.collect_vec()) {
            Some((tensor, axis)) if self.dice.chance(25) => self.dim(&tensor.clone(), axis),
            _ => self.exactly(&Type::INDEX, &[size as i64]),
        }
    }

    pub(super) fn dim(&mut self, tensor: &Value, axis: usize) -> Value {
        let position = self.exactly(&Type::INDEX, &[axis as i64]);
        let size =
            self.emit(&Type::INDEX, format!("tensor.dim {tensor}, {position} : {}", tensor.ty));
        self.know(size, &[tensor.ty.extents[axis].size as i64])
    }
}

/// Where the text of `op` has `name` whole: `%v10` is no use of `%v1`.
fn uses_of(op: &str, name: &str) -> impl Iterator<Item = Range<usize>> {
    let matches = op.match_indices(name).map(|(at, name)| at..at + name.len());
    matches.filter(|found| !op[found.end..].starts_with(|next: char| next.is_ascii_digit()))
}

fn replace_first_use(op: &mut String, old: &str, new: &str) {
    let first = uses_of(op, old).next();
    first.into_iter().for_each(|found| op.replace_range(found, new));
}
