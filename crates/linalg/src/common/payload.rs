//! The regions of the named ops, which follow from their names and types.

use foldir_arith as arith;

use foldir_ir::{
    Attribute, AttributeKind, BlockId, Body, ImpliedRegion, NewOp, Op, OpDef, OpId, Origin, Place,
    Type, TypeKind, Types, ValueId, Verified, ensure, interface,
};
use foldir_math::{self as math, complex};
use smallvec::SmallVec;

use super::loops::outputs_of;
use crate::constraints::scalar_of;
use crate::{ElementwiseKind as Kind, Index, TypeFn, Yield};

/// What a named op does at each point. Here `out` is the element of its output, and each input is
/// first converted to that type unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Payload {
    /// `a`, not converted.
    Move,
    /// `a`
    Convert,
    /// A function of the inputs, not converted.
    Apply(Kind),
    /// `out + a * b`
    Products,
    /// `out + (a - a_zero) * (b - b_zero)`
    Quantized,
    /// `out + (a * a_scale) * (b * b_scale)`
    Scaled,
    /// A function of `out` and `a`. The second input is not read.
    Pool(Kind),
    /// A number between two bounds, from a seed and the coordinates.
    Random,
}
interface!(Payload);

/// Builds the region of an op that has a [`Payload`].
pub(crate) const IMPLIED_REGION: ImpliedRegion = ImpliedRegion(build);

type Made = Result<ValueId, String>;

impl Payload {
    /// How many inputs it takes.
    pub(crate) fn arity(self) -> usize {
        match self {
            Self::Move | Self::Convert => 1,
            Self::Apply(kind) => kind.arity(),
            Self::Products | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::Quantized | Self::Scaled => 4,
        }
    }
}

/// The [`Payload`] of `op`, if it has the operands for that.
pub(crate) fn payload_of(op: Op<'_>) -> Result<Payload, String> {
    let payload = op.interface::<Payload>().ok_or("needs to say what it computes")?;
    let arity = payload.arity();
    ensure!(
        op.operands().len() == arity + 1 && outputs_of(op).len() == 1,
        "needs {arity} inputs and one output"
    );
    Ok(payload)
}

fn build(body: &mut Body, op: OpId, block: BlockId) -> Verified {
    let op = body.op(op);
    let (payload, origin) = (payload_of(op)?, op.origin());
    let cast = op.attribute("cast").and_then(TypeFn::from_attribute);
    let is_unsigned = cast == Some(TypeFn::CastUnsigned)
        || matches!(payload, Payload::Pool(Kind::MaxUnsigned | Kind::MinUnsigned));
    let types: Types = op.operands().types().map(scalar_of).collect();
    let arguments: SmallVec<[ValueId; 5]> =
        types.iter().map(|&ty| body.add_argument(block, ty, origin.clone())).collect();
    let mut scalars = Scalars { body, block, origin, is_signed: !is_unsigned };
    let result = scalars.payload(payload, &arguments)?;
    scalars.insert(Yield::new([result]));
    Ok(())
}

/// Adds scalar ops to a block.
struct Scalars<'b> {
    body: &'b mut Body,
    block: BlockId,
    origin: Origin,
    /// How conversions read integers.
    is_signed: bool,
}

impl Scalars<'_> {
    fn payload(&mut self, payload: Payload, arguments: &[ValueId]) -> Made {
        let (inputs, out) = (&arguments[..payload.arity()], arguments[payload.arity()]);
        let ty = self.ty(out);
        let [a, b] = match payload {
            Payload::Move => return Ok(inputs[0]),
            Payload::Convert => return self.convert(inputs[0], ty),
            Payload::Apply(kind) => return self.apply(kind, inputs),
            Payload::Random => return self.random(inputs, ty),
            Payload::Pool(kind) => {
                let element = self.convert(inputs[0], ty)?;
                return self.apply(kind, &[out, element]);
            }
            Payload::Products => [0, 1].map(|at| self.convert(inputs[at], ty)),
            Payload::Quantized => {
                [0, 1].map(|at| self.converted(Kind::Sub, [inputs[at], inputs[at + 2]], ty))
            }
            Payload::Scaled => {
                [0, 2].map(|at| self.converted(Kind::Mul, [inputs[at], inputs[at + 1]], ty))
            }
        };
        let product = self.apply(Kind::Mul, &[a?, b?])?;
        self.apply(Kind::Add, &[out, product])
    }

    /// Two rounds of a linear congruential generator, one for each coordinate.
    fn random(&mut self, inputs: &[ValueId], ty: Type) -> Made {
        let (min, max, mut state) = (inputs[0], inputs[1], inputs[2]);
        let offset = self.integer(i32::MAX.into(), Type::F64)?;
        let [column, row] = [1, 0].map(|dim| {
            let counter = self.add(Index::new(dim, Type::INDEX));
            self.convert(counter, Type::I32)
        });
        for coordinate in [row?, column?] {
            state = self.apply(Kind::Add, &[coordinate, state])?;
            for (kind, number) in [(Kind::Mul, 1_103_515_245), (Kind::Add, 12_345)] {
                let number = self.integer(number, Type::I32)?;
                state = self.apply(kind, &[state, number])?;
            }
        }
        let drawn = self.converted(Kind::Add, [offset, state], Type::F64)?;
        let range = self.apply(Kind::Sub, &[max, min])?;
        let unit = self.float(2.328_306_4e-10, Type::F64)?;
        let step = self.apply(Kind::Mul, &[range, unit])?;
        let scaled = self.apply(Kind::Mul, &[drawn, step])?;
        let number = self.apply(Kind::Add, &[scaled, min])?;
        self.convert(number, ty)
    }

    /// A function of two values, each converted to `ty`.
    fn converted(&mut self, kind: Kind, [a, b]: [ValueId; 2], ty: Type) -> Made {
        let operands = [self.convert(a, ty)?, self.convert(b, ty)?];
        self.apply(kind, &operands)
    }

    fn apply(&mut self, kind: Kind, operands: &[ValueId]) -> Made {
        let (first, ty) = (operands[0], self.ty(operands[operands.len() - 1]));
        let name = || Kind::DEF.spelling(kind as u32).unwrap_or_default();
        let def = scalar_op(kind, ty).ok_or_else(|| format!("cannot apply {} to {ty}", name()))?;
        Ok(match kind {
            Kind::Reciprocal => {
                let one = self.float(1.0, ty)?;
                self.call(def, &[one, first], ty)
            }
            Kind::Square => self.call(def, &[first, first], ty),
            _ => self.call(def, operands, ty),
        })
    }

    fn convert(&mut self, value: ValueId, to: Type) -> Made {
        let from = self.ty(value);
        if from == to {
            return Ok(value);
        }
        let Some(part) = part_of(to) else {
            let def = conversion(from, to, self.is_signed);
            let def = def.ok_or_else(|| format!("cannot convert {from} to {to}"))?;
            return Ok(self.call(def, &[value], to));
        };
        let [real, imaginary] = match part_of(from) {
            Some(own) => [complex::Re::DEF, complex::Im::DEF]
                .map(|def| self.call(def, &[value], own))
                .map(|own| self.convert(own, part)),
            None => [self.convert(value, part), self.float(0.0, part)],
        };
        Ok(self.call(complex::Create::DEF, &[real?, imaginary?], to))
    }

    fn integer(&mut self, number: i64, ty: Type) -> Made {
        let wide = self.add(arith::Constant::new(Attribute::int(Type::I64, number), Type::I64));
        self.convert(wide, ty)
    }

    fn float(&mut self, number: f64, ty: Type) -> Made {
        let bits = ty.float_format().and_then(|format| format.from_f64(number));
        let bits = bits.ok_or_else(|| format!("cannot hold {number} in {ty}"))?;
        Ok(self.add(arith::Constant::new(Attribute::Float(ty, bits), ty)))
    }

    fn ty(&self, value: ValueId) -> Type {
        self.body.value(value).ty()
    }

    fn call(&mut self, def: &'static OpDef, operands: &[ValueId], result: Type) -> ValueId {
        let mut op = NewOp::new(def);
        op.operands.extend_from_slice(operands);
        op.result_types.push(result);
        self.add(op)
    }

    fn add(&mut self, op: NewOp) -> ValueId {
        let op = self.insert(op);
        self.body.op(op).result_at(0).id()
    }

    fn insert(&mut self, mut op: NewOp) -> OpId {
        op.origin = self.origin.clone();
        self.body.insert(Place::End(self.block), op)
    }
}

/// The type of the parts of a complex type.
fn part_of(ty: Type) -> Option<Type> {
    if let TypeKind::Complex(part) = *ty.kind() { Some(part) } else { None }
}

/// The op that converts between two different types, neither of them complex.
fn conversion(from: Type, to: Type, is_signed: bool) -> Option<&'static OpDef> {
    let by_sign = |signed, unsigned| Some(if is_signed { signed } else { unsigned });
    match (from.is_int(), from.is_float(), to.is_int(), to.is_float()) {
        (.., true, _) if from == Type::INDEX => Some(arith::IndexCast::DEF),
        (_, true, true, _) => by_sign(arith::FPToSI::DEF, arith::FPToUI::DEF),
        (true, _, _, true) => by_sign(arith::SIToFP::DEF, arith::UIToFP::DEF),
        _ if from.width() == to.width() => None,
        (true, _, true, _) if from.width() > to.width() => Some(arith::TruncI::DEF),
        (true, _, true, _) => by_sign(arith::ExtSI::DEF, arith::ExtUI::DEF),
        (_, true, _, true) if from.width() > to.width() => Some(arith::TruncF::DEF),
        (_, true, _, true) => Some(arith::ExtF::DEF),
        _ => None,
    }
}

/// The op that applies `kind` to values of `ty`.
fn scalar_op(kind: Kind, ty: Type) -> Option<&'static OpDef> {
    match kind {
        Kind::Select => Some(arith::Select::DEF),
        _ if ty.is_float() => float_op(kind),
        Kind::Add if ty == Type::BOOL => Some(arith::OrI::DEF),
        Kind::Mul if ty == Type::BOOL => Some(arith::AndI::DEF),
        Kind::Sub | Kind::Div | Kind::DivUnsigned if ty == Type::BOOL => None,
        _ if ty.is_int() => integer_op(kind),
        _ => part_of(ty).and(complex_op(kind)),
    }
}

fn float_op(kind: Kind) -> Option<&'static OpDef> {
    Some(match kind {
        Kind::Exp => math::Exp::DEF,
        Kind::Log => math::Log::DEF,
        Kind::Abs => math::AbsF::DEF,
        Kind::Ceil => math::Ceil::DEF,
        Kind::Floor => math::Floor::DEF,
        Kind::NegF => arith::NegF::DEF,
        Kind::Round => math::Round::DEF,
        Kind::Sqrt => math::Sqrt::DEF,
        Kind::Rsqrt => math::Rsqrt::DEF,
        Kind::Tanh => math::Tanh::DEF,
        Kind::Erf => math::Erf::DEF,
        Kind::Sin => math::Sin::DEF,
        Kind::Cos => math::Cos::DEF,
        Kind::Tan => math::Tan::DEF,
        Kind::Acos => math::Acos::DEF,
        Kind::Acosh => math::Acosh::DEF,
        Kind::Asin => math::Asin::DEF,
        Kind::Asinh => math::Asinh::DEF,
        Kind::Atan => math::Atan::DEF,
        Kind::Atanh => math::Atanh::DEF,
        Kind::Log10 => math::Log10::DEF,
        Kind::Log1p => math::Log1p::DEF,
        Kind::Log2 => math::Log2::DEF,
        Kind::Add => arith::AddF::DEF,
        Kind::Sub => arith::SubF::DEF,
        Kind::Mul | Kind::Square => arith::MulF::DEF,
        Kind::Div | Kind::Reciprocal => arith::DivF::DEF,
        Kind::MaxSigned | Kind::MaxUnsigned => arith::MaximumF::DEF,
        Kind::MinSigned | Kind::MinUnsigned => arith::MinimumF::DEF,
        Kind::PowF => math::PowF::DEF,
        Kind::DivUnsigned | Kind::Select => return None,
    })
}

fn integer_op(kind: Kind) -> Option<&'static OpDef> {
    Some(match kind {
        Kind::Add => arith::AddI::DEF,
        Kind::Sub => arith::SubI::DEF,
        Kind::Mul => arith::MulI::DEF,
        Kind::Div => arith::DivSI::DEF,
        Kind::DivUnsigned => arith::DivUI::DEF,
        Kind::MaxSigned => arith::MaxSI::DEF,
        Kind::MinSigned => arith::MinSI::DEF,
        Kind::MaxUnsigned => arith::MaxUI::DEF,
        Kind::MinUnsigned => arith::MinUI::DEF,
        _ => return None,
    })
}

fn complex_op(kind: Kind) -> Option<&'static OpDef> {
    Some(match kind {
        Kind::Add => complex::Add::DEF,
        Kind::Sub => complex::Sub::DEF,
        Kind::Mul => complex::Mul::DEF,
        Kind::Div => complex::Div::DEF,
        _ => return None,
    })
}
