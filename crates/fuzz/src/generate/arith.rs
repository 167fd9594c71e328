//! Steps of the arith dialect.

use foldir_numeric::FloatFormat;
use itertools::Itertools;

use super::numbers::Domain;
use super::program::Value;
use super::types::{BOOL, Container, Scalar, Type};
use super::{Generator, Size, Step};

pub(super) const INTEGERS: &[Step] = &[
    ring,
    ring,
    ring,
    bitwise,
    bitwise,
    divide,
    shift,
    extremum,
    extended,
    compare_ints,
    compare_ints,
    select,
    select,
];
pub(super) const FLOATS: &[Step] =
    &[float_arithmetic, float_arithmetic, float_extremum, float_unary, compare_floats, select];
pub(super) const CASTS: &[Step] = &[
    resize_int,
    resize_int,
    resize_int,
    resize_float,
    resize_float,
    int_to_float,
    float_to_int,
    index_cast,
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
                let (element, shape) = (fresh(this), this.any_shape(0));
                match this.dice.below(10) {
                    _ if this.leanings.size == Size::LargeTensors => this.blurred(element, &shape),
                    0..6 => Type::scalar(element),
                    6 if !shape.contains(&0) && element.width() > 0 => {
                        Type { container: Container::Vector, ..Type::tensor(element, &shape) }
                    }
                    _ => this.blurred(element, &shape),
                }
            },
        )
    }

    fn integer(&mut self) -> Value {
        self.arith_subject(Scalar::is_int_or_index, |this| {
            if this.dice.chance(12) { Scalar::Index } else { this.int_element() }
        })
    }

    fn fixed_width_integer(&mut self) -> Value {
        self.arith_subject(Scalar::is_int, Self::int_element)
    }

    fn float(&mut self) -> Value {
        self.arith_subject(Scalar::is_float, Self::float_element)
    }

    /// `value` and another of its type, in either order.
    fn pair(&mut self, value: Value) -> [Value; 2] {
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

    /// Not the flags that allow results which no reference can list.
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

fn bitwise(g: &mut Generator) {
    let (name, value) = (g.dice.habit(&["andi", "ori", "xori"]), g.integer());
    let operands = g.pair(value);
    g.binary(name, operands, "");
}

fn extremum(g: &mut Generator) {
    let (name, value) = (g.dice.habit(&["maxsi", "maxui", "minsi", "minui"]), g.integer());
    let operands = g.pair(value);
    g.binary(name, operands, "");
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

fn extended(g: &mut Generator) {
    let names = ["mulsi", "mului", "addui", "subui"];
    let (name, value) = (g.dice.pick(&names[..3 + usize::from(g.leanings.llvm_24)]), g.integer());
    let [lhs, rhs] = g.pair(value);
    let (ty, carry) = (&lhs.ty, lhs.ty.of(BOOL));
    let op = format!("arith.{name}_extended {lhs}, {rhs} : {ty}");
    match name.starts_with("mul") {
        true => g.emit_all([ty, ty], op),
        false => g.emit_all([ty, &carry], format!("{op}, {carry}")),
    };
    g.forget_some(2);
}

fn compare_ints(g: &mut Generator) {
    let predicates =
        ["eq", "ne", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
    let (predicate, value) = (g.dice.pick(&predicates), g.integer());
    let [lhs, rhs] = g.pair(value);
    g.emit(&lhs.ty.of(BOOL), format!("arith.cmpi {predicate}, {lhs}, {rhs} : {}", lhs.ty));
}

fn compare_floats(g: &mut Generator) {
    let order = g.dice.pick(&["eq", "gt", "ge", "lt", "le", "ne"]);
    let predicate = match g.dice.below(8) {
        0 => g.dice.pick(&["false", "true", "ord", "uno"]).to_owned(),
        _ => format!("{}{order}", g.dice.pick(&["o", "u"])),
    };
    let value = g.float();
    let ([lhs, rhs], flags) = (g.pair(value), g.fastmath());
    g.emit(&lhs.ty.of(BOOL), format!("arith.cmpf {predicate}, {lhs}, {rhs}{flags} : {}", lhs.ty));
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

fn float_arithmetic(g: &mut Generator) {
    let (name, value) = (g.dice.habit(&["addf", "subf", "mulf", "divf", "remf"]), g.float());
    let rounding = if g.leanings.llvm_24 && name != "remf" { g.rounding() } else { "" };
    let (operands, flags) = (g.pair(value), g.fastmath());
    g.binary(name, operands, &format!("{rounding}{flags}"));
}

fn float_extremum(g: &mut Generator) {
    let names = ["maximumf", "minimumf", "maxnumf", "minnumf", "maximumnumf", "minimumnumf"];
    let (name, value) = (g.dice.habit(&names[..if g.leanings.llvm_24 { 6 } else { 4 }]), g.float());
    let (operands, flags) = (g.pair(value), g.fastmath());
    g.binary(name, operands, flags);
}

fn float_unary(g: &mut Generator) {
    let (value, flags) = (g.float(), g.fastmath());
    let op = match g.leanings.llvm_24 && g.dice.chance(40) {
        true => format!("arith.flush_denormals {value} : {}", value.ty),
        false => format!("arith.negf {value}{flags} : {}", value.ty),
    };
    let negated = g.emit(&value.ty, op);
    if g.dice.chance(30) {
        let name = g.dice.pick(&["addf", "subf", "mulf", "divf"]);
        let operands = g.pair(negated);
        g.binary(name, operands, flags);
    }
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
        float_unary(g);
    }
}

fn int_to_float(g: &mut Generator) {
    let (name, value) = (g.dice.pick(&["sitofp", "uitofp"]), g.fixed_width_integer());
    let (to, flags) = (g.float_element(), g.nneg(name == "uitofp"));
    g.convert(name, &value, flags, to);
}

fn float_to_int(g: &mut Generator) {
    let (name, value, to) = (g.dice.pick(&["fptosi", "fptoui"]), g.float(), g.int_element());
    g.convert(name, &value, "", to);
}

fn index_cast(g: &mut Generator) {
    let value = g.integer();
    cast_index(g, &value);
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
    let floats = FloatFormat::ALL
        .iter()
        .filter(|format| format.width() == from.width() && format.width() != 80);
    let options = floats.map(|&format| Scalar::Float(format)).chain([Scalar::Int(from.width())]);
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
