//! Steps of the arith dialect, for the chains and operands that declarations do not tell.

use foldir_numeric::FloatFormat;
use itertools::Itertools;

use super::declared::{cast, on_floats, on_integers};
use super::numbers::Domain;
use super::operands::float_formats;
use super::program::Value;
use super::types::{BOOL, Container, Scalar, Type};
use super::{Generator, Size, Step};

pub(super) const INTEGERS: &[Step] = &[
    on_integers,
    on_integers,
    on_integers,
    on_integers,
    on_integers,
    ring,
    ring,
    ring,
    divide,
    shift,
    compare_ints,
    select,
    select,
];
pub(super) const FLOATS: &[Step] =
    &[on_floats, on_floats, on_floats, on_floats, negations, compare_converted, select];
pub(super) const CASTS: &[Step] = &[
    cast,
    cast,
    cast,
    resize_int,
    resize_int,
    resize_int,
    resize_float,
    resize_float,
    bitcast,
    scale,
    broadcast,
];

const ROUNDINGS: &[&str] =
    &[" to_nearest_even", " downward", " upward", " toward_zero", " to_nearest_away"];

impl Generator {
    /// A scalar, vector or tensor whose elements `suit`.
    fn arith_subject(
        &mut self,
        suits: fn(Scalar) -> bool,
        fresh: fn(&mut Self) -> Scalar,
    ) -> Value {
        self.subject(
            |ty| {
                suits(ty.element) && !matches!(ty.container, Container::Shape | Container::Unranked)
            },
            |this| {
                let element = fresh(this);
                this.arith_type(element)
            },
        )
    }

    pub(super) fn arith_type(&mut self, element: Scalar) -> Type {
        let shape = self.any_shape(0);
        match self.dice.below(10) {
            _ if self.leanings.size == Size::LargeTensors => self.blurred(element, &shape),
            0..6 => Type::scalar(element),
            6 if !shape.contains(&0) && element.width() > 0 => {
                Type { container: Container::Vector, ..Type::tensor(element, &shape) }
            }
            _ => self.blurred(element, &shape),
        }
    }

    pub(super) fn integer_element(&mut self) -> Scalar {
        if self.dice.chance(12) { Scalar::Index } else { self.int_element() }
    }

    fn integer(&mut self) -> Value {
        self.arith_subject(Scalar::is_int_or_index, Self::integer_element)
    }

    fn fixed_width_integer(&mut self) -> Value {
        self.arith_subject(Scalar::is_int, Self::int_element)
    }

    fn float(&mut self) -> Value {
        self.arith_subject(Scalar::is_float, Self::float_element)
    }

    /// `value` and another of its type, in either order.
    pub(super) fn pair(&mut self, value: Value) -> [Value; 2] {
        let mut other = self.companion(&value);
        if value.ty.element.is_int_or_index() && self.dice.chance(8) {
            let (name, ty) = (self.dice.pick(&["xori", "muli"]), &value.ty);
            let (inverted, ones) =
                (self.dice.pick(&[&value, &other]), self.leaf(ty, Domain::Exactly(vec![-1])));
            other = self.emit(ty, format!("arith.{name} {inverted}, {ones} : {ty}"));
        }
        if self.dice.chance(30) { [other, value] } else { [value, other] }
    }

    fn binary(&mut self, name: &str, [lhs, rhs]: [Value; 2], flags: &str) -> Value {
        self.emit(&lhs.ty, format!("arith.{name} {lhs}, {rhs}{flags} : {}", lhs.ty))
    }

    fn convert(&mut self, name: &str, value: &Value, flags: &str, to: Scalar) -> Value {
        let ty = value.ty.of(to);
        self.emit(&ty, format!("arith.{name} {value}{flags} : {} to {ty}", value.ty))
    }

    fn flag(&mut self, options: &[&'static str]) -> &'static str {
        if self.dice.chance(self.leanings.flags) { self.dice.habit(options) } else { "" }
    }

    fn overflow(&mut self) -> &'static str {
        self.flag(&[" overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"])
    }

    fn fastmath(&mut self) -> &'static str {
        self.flag(&[
            "",
            " fastmath<nnan>",
            " fastmath<ninf>",
            " fastmath<nnan,nsz>",
            " fastmath<contract>",
        ])
    }

    fn nneg(&mut self, is_unsigned: bool) -> &'static str {
        if is_unsigned && self.leanings.llvm_24 { self.flag(&[" nneg"]) } else { "" }
    }

    fn rounding(&mut self) -> &'static str {
        if self.dice.chance(30) { self.dice.pick(ROUNDINGS) } else { "" }
    }

    /// An `i1`: an earlier one, its negation, or a new comparison.
    pub(super) fn condition(&mut self) -> Value {
        if self.dice.chance(20) {
            compare_ints(self);
        }
        let condition = self.subject(|ty| *ty == Type::BOOL, |_| Type::BOOL);
        if self.dice.chance(15) {
            let truth = self.constant(&Type::BOOL, &Domain::Exactly(vec![1]));
            return self.emit(&Type::BOOL, format!("arith.xori {condition}, {truth} : i1"));
        }
        condition
    }
}

fn ring(g: &mut Generator) {
    let (name, value) = (g.dice.habit(&["addi", "subi", "addi", "subi", "muli"]), g.integer());
    let (operands, flags) = (g.pair(value), g.overflow());
    let result = g.binary(name, operands, flags);
    // Constants merge only along a chain, and flags only survive if its steps share them.
    if g.dice.chance(25) {
        let (name, offset) =
            (g.dice.pick(&[name, name, "addi", "subi"]), g.landmark_splat(&result.ty));
        g.binary(name, [result, offset], flags);
    }
}

fn divide(g: &mut Generator) {
    let names = ["divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui"];
    let (name, mut lhs) = (g.dice.pick(&names), g.integer());
    let rhs = g.guarded(&lhs.ty, Domain::NonZero);
    if g.dice.chance(20) {
        let flags = g.overflow();
        lhs = g.emit(&rhs.ty, format!("arith.muli {lhs}, {rhs}{flags} : {}", rhs.ty));
    }
    let flags = if name.starts_with("div") { g.flag(&["", " exact"]) } else { "" };
    g.binary(name, [lhs, rhs], flags);
}

fn shift(g: &mut Generator) {
    let (name, lhs) = (g.dice.habit(&["shli", "shrsi", "shrui"]), g.integer());
    let width = i64::from(lhs.ty.element.width());
    // Shifting by the difference to another type's width takes the high part.
    let to_other = (width - i64::from(g.int_element().width())).max(0);
    let (low, high) = g.dice.pick(&[(0, width), (0, width / 2), (to_other, to_other)]);
    let rhs = g.guarded(&lhs.ty, Domain::Between(low, high));
    let flags = if name == "shli" { g.overflow() } else { g.flag(&["", " exact"]) };
    let shifted = g.binary(name, [lhs, rhs], flags);
    if shifted.ty.element.is_int() && 0 < low && low < width {
        let flags = g.overflow();
        g.convert("trunci", &shifted, flags, Scalar::Int((width - low) as u32));
    }
}

fn compare_ints(g: &mut Generator) {
    let predicates =
        ["eq", "ne", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    let (predicate, value) = (g.dice.pick(&predicates), g.integer());
    let [lhs, rhs] = g.pair(value);
    g.emit(&lhs.ty.of(BOOL), format!("arith.cmpi {predicate}, {lhs}, {rhs} : {}", lhs.ty));
}

fn select(g: &mut Generator) {
    let suits: fn(Scalar) -> bool =
        if g.dice.chance(70) { |element| element != BOOL } else { |_| true };
    let value = g.arith_subject(suits, Generator::any_element);
    let ty = value.ty.clone();
    let (condition, types) = if ty.is_scalar() || g.dice.chance(40) {
        (g.condition(), ty.to_string())
    } else {
        (g.outcome(&ty.of(BOOL)), format!("{}, {ty}", ty.of(BOOL)))
    };
    let [yes, no] = match <[Value; 2]>::try_from(g.sources(&condition)) {
        Ok(compared) if compared.iter().all(|value| value.ty == ty) && g.dice.chance(60) => {
            compared
        }
        _ => g.pair(value),
    };
    g.emit(&ty, format!("arith.select {condition}, {yes}, {no} : {types}"));
}

/// Arithmetic on two negated operands.
fn negations(g: &mut Generator) {
    let (value, flags) = (g.float(), g.fastmath());
    let negated = g.emit(&value.ty, format!("arith.negf {value}{flags} : {}", value.ty));
    let (name, operands) = (g.dice.pick(&["addf", "subf", "mulf", "divf"]), g.pair(negated));
    g.binary(name, operands, flags);
}

/// Compares an integer, as a float, with a constant.
fn compare_converted(g: &mut Generator) {
    let (name, value, to) =
        (g.dice.pick(&["sitofp", "uitofp"]), g.fixed_width_integer(), g.float_element());
    let float = g.convert(name, &value, "", to);
    let (bound, ty) = (g.leaf(&float.ty, Domain::Any), &float.ty);
    let (nans, order) =
        (g.dice.pick(&["o", "u"]), g.dice.pick(&["eq", "gt", "ge", "lt", "le", "ne"]));
    g.emit(&ty.of(BOOL), format!("arith.cmpf {nans}{order}, {float}, {bound} : {ty}"));
}

fn resize_int(g: &mut Generator) {
    let (value, to) = (g.fixed_width_integer(), g.int_element());
    let from = value.ty.element.width();
    if to.width() < from {
        let flags = g.overflow();
        let narrow = g.convert("trunci", &value, flags, to);
        if to.width() > 1 && g.dice.chance(20) {
            let flags = g.dice.pick(&["", " overflow<nsw>", " overflow<nuw>"]);
            g.convert("trunci", &narrow, flags, Scalar::Int(to.width() / 2));
        }
    } else {
        let name = g.dice.pick(&["extsi", "extui"]);
        let to =
            if to.width() > from { to } else { Scalar::Int((2 * from).clamp(from + 1, from + 64)) };
        let flags = g.nneg(name == "extui");
        g.convert(name, &value, flags, to);
    }
}

fn resize_float(g: &mut Generator) {
    let (value, to, flags) = (g.float(), g.float_element(), g.fastmath());
    let (from, rounded) = (value.ty.element, format!("{}{flags}", g.rounding()));
    if to.width() < from.width() {
        let narrow = g.convert("truncf", &value, &rounded, to);
        if g.dice.chance(20) {
            g.convert("extf", &narrow, flags, from);
        }
    } else if to.width() > from.width() {
        g.convert("extf", &value, flags, to);
    } else if to != from && g.leanings.llvm_24 {
        g.convert("convertf", &value, &rounded, to);
    } else {
        on_floats(g);
    }
}

/// Casts an integer to `index`, or an `index` to an integer.
pub(super) fn cast_index(g: &mut Generator, value: &Value) {
    let name = g.dice.pick(&["index_cast", "index_castui"]);
    let to = if value.ty.element == Scalar::Index { g.int_element() } else { Scalar::Index };
    let flags = g.nneg(name == "index_castui");
    g.convert(name, value, flags, to);
}

/// A type of the same width. Most patterns of 80 bits are no `f80`.
pub(super) fn reinterpreted(g: &mut Generator, from: Scalar) -> Scalar {
    let floats =
        float_formats().filter(|format| format.width() == from.width() && format.width() != 80);
    let options = floats.map(Scalar::Float).chain([Scalar::Int(from.width())]);
    g.dice.pick(&options.collect_vec())
}

fn bitcast(g: &mut Generator) {
    let value =
        g.arith_subject(|element| element.is_int() || element.is_float(), Generator::float_element);
    let (value, to) = (g.outcome(&value.ty), reinterpreted(g, value.ty.element));
    g.convert("bitcast", &value, "", to);
}

fn scale(g: &mut Generator) {
    let (value, to) = (g.float(), g.float_element());
    let name = match to.width().cmp(&value.ty.element.width()) {
        std::cmp::Ordering::Less => "scaling_truncf",
        std::cmp::Ordering::Equal => return resize_float(g),
        std::cmp::Ordering::Greater => "scaling_extf",
    };
    let scale = g.operand(&value.ty.of(Scalar::Float(FloatFormat::F8E8M0FNU)));
    let ty = value.ty.of(to);
    g.emit(&ty, format!("arith.{name} {value}, {scale} : {}, {} to {ty}", value.ty, scale.ty));
}

fn broadcast(g: &mut Generator) {
    let suits =
        |ty: &Type| (ty.is_scalar() || ty.container == Container::Vector) && ty.element.width() > 0;
    let like = g.subject(suits, |_| Type::scalar(Scalar::Int(8)));
    let value = g.outcome(&like.ty);
    let leading = (0..g.dice.below(2)).map(|_| 2).collect_vec();
    let stretched =
        value.ty.shape().into_iter().map(|size| if size == 1 { g.dice.count(1..=3) } else { size });
    let shape = leading.into_iter().chain(stretched).collect_vec();
    let ty = Type { container: Container::Vector, ..Type::tensor(value.ty.element, &shape) };
    g.emit(&ty, format!("vector.broadcast {value} : {} to {ty}", value.ty));
}
