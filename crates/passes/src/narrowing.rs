//! Puts types and attributes in terms of a narrower kind of number.

use foldir_ir::{Attribute, Body, Elements, Op, Type, Value, ValueId};
use foldir_numeric::{Element, Fault, Int, Rounding, Tensor};

/// The replacement of one type of number by a narrower one of the same kind. Integers are signed.
#[derive(Clone, Copy)]
pub struct Narrowing {
    /// The type that goes.
    pub from: Type,
    /// The type that takes its place.
    pub to: Type,
}

impl Narrowing {
    /// From f64 to f32.
    pub const FLOATS: Self = Self { from: Type::F64, to: Type::F32 };
    /// From i64 to i32.
    pub const INTEGERS: Self = Self { from: Type::I64, to: Type::I32 };

    /// Whether `value` is made of the wide numbers.
    pub fn applies_to(self, value: Value<'_>) -> bool {
        value.ty().element() == self.from
    }

    /// `ty` with narrow numbers for wide ones, also in a function's signature.
    pub fn ty(self, ty: Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>();
        match ty.signature() {
            Some((inputs, results)) => Type::function(&all(inputs), &all(results)),
            None if ty.element() == self.from => ty.with_element(self.to),
            None => ty,
        }
    }

    /// The nearest narrow number, unless the wide one overflows or vanishes.
    pub fn number(self, bits: &Int) -> Option<Int> {
        match (self.from.storage()?, self.to.storage()?) {
            (Element::Float(from), Element::Float(to)) => {
                from.convert(bits, to, Rounding::NearestEven).filter(|near| {
                    from.is_finite(bits) == to.is_finite(near)
                        && from.is_zero(bits) == to.is_zero(near)
                })
            }
            (from, to) => Some(bits.extend(to.width(), true))
                .filter(|near| near.extend(from.width(), true) == *bits),
        }
    }

    /// `attribute` in narrow numbers, if it is a wide number, a tensor of them, or a type with them.
    /// `otherwise` may give a stand-in for a number that does not fit.
    ///
    /// # Errors
    /// If a number does not fit, or the data is not there. The message names the number.
    pub fn attribute(
        self,
        attribute: &Attribute,
        otherwise: impl Fn(&Int) -> Option<Int> + Sync,
    ) -> Result<Option<Attribute>, String> {
        let ty = match attribute {
            &Attribute::Type(ty) => {
                return Ok((self.ty(ty) != ty).then(|| Attribute::Type(self.ty(ty))));
            }
            Attribute::Int(..) | Attribute::Float(..) | Attribute::Elements(_) => attribute.ty(),
            _ => None,
        };
        let Some(ty) = ty.filter(|ty| ty.element() == self.from) else { return Ok(None) };
        let lacks_data = || format!("has numbers of type {} whose data is not there", self.from);
        let (values, element) =
            attribute.to_tensor().zip(self.to.storage()).ok_or_else(lacks_data)?;
        let narrow = |bits: &Int| self.number(bits).or_else(|| otherwise(bits));
        let narrowed = Tensor::map([&values], element, |[bits]| {
            narrow(bits).map(Some).ok_or(Fault::undefined("a number does not fit"))
        });
        let narrowed = narrowed.map_err(|fault| {
            let misfit = values.iter().find(|bits| narrow(bits).is_none());
            let shown =
                |bits| Attribute::from_tensor(self.from, Tensor::scalar(values.element(), bits));
            match misfit.and_then(shown) {
                Some(number) => format!("holds {number}, which does not fit in {}", self.to),
                None => fault.to_string(),
            }
        })?;
        let inline = Attribute::from_tensor(self.ty(ty), narrowed).ok_or_else(lacks_data)?;
        let resource = attribute.as_elements().and_then(Elements::resource);
        let in_resource = resource.and_then(|like| inline.as_elements()?.as_resource_like(like));
        Ok(Some(in_resource.map_or(inline, Attribute::from)))
    }

    /// The wide results of `op`, and the wide arguments of its blocks unless it is isolated.
    pub(crate) fn defined_by(self, op: Op<'_>) -> impl Iterator<Item = ValueId> {
        let regions = op.regions().filter(move |_| op.isolated_body().is_none());
        let arguments = regions.flat_map(|own| own.blocks()).flat_map(|block| block.arguments());
        op.results().chain(arguments).filter(move |&value| self.applies_to(value)).map(Value::id)
    }

    /// Gives all values of `body`, but not of those nested in it, their narrow types.
    pub fn retype_all(self, body: &mut Body) {
        let blocks = body.regions().flat_map(|region| region.blocks());
        let mut values: Vec<_> =
            blocks.flat_map(|block| block.arguments()).map(Value::id).collect();
        body.walk(|op| values.extend(self.defined_by(op)));
        self.retype(body, values);
    }

    /// Gives `values` their narrow types.
    pub(crate) fn retype(self, body: &mut Body, values: impl IntoIterator<Item = ValueId>) {
        values.into_iter().for_each(|value| body.set_type(value, self.ty(body.value(value).ty())));
    }
}
