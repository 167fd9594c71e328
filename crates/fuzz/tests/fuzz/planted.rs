//! Wrong rules, of kinds that folders have shipped. The fuzzer must catch each.

use foldir_fuzz::{Checker, Event, Program, Size, shrink};
use foldir_ir::{ExtraRule, Matched, Op, OpDef, Rewrite, RewriteOptions, Value, require};

/// A rule has escaped if this many programs do not catch it.
const PROGRAMS: u64 = 200_000;

struct Planted {
    op: &'static str,
    rule: for<'a> fn(Op<'a>, &mut Rewrite<'a>) -> Matched,
    /// The sound rule that would come first.
    instead_of: &'static str,
    /// A seed that catches it. Once the generator changes the search is slow, until the ignored
    /// test has given new seeds.
    seed: u64,
}

const PLANTED: &[Planted] = &[
    Planted {
        op: "arith.addi",
        rule: merged_constants_keep_flags,
        instead_of: "merge_offsets",
        seed: 1_488_937_471,
    },
    Planted {
        op: "arith.trunci",
        rule: skips_same_op,
        instead_of: "truncate_twice",
        seed: 3_046_141_388,
    },
    Planted { op: "arith.index_cast", rule: undoes_same_op, instead_of: "", seed: 4_001_555_489 },
    Planted { op: "arith.minnumf", rule: infinity_is_neutral, instead_of: "", seed: 3_554_312_741 },
    Planted { op: "arith.mulsi_extended", rule: true_is_one, instead_of: "", seed: 1_263_586_839 },
    Planted {
        op: "tensor.expand_shape",
        rule: expansion_undoes_collapse,
        instead_of: "",
        seed: 2_847_768_166,
    },
    Planted {
        op: "tensor.reshape",
        rule: same_type_is_same_shape,
        instead_of: "",
        seed: 1_271_191_878,
    },
    Planted { op: "tosa.add", rule: zero_never_broadcasts, instead_of: "", seed: 2_351_059_927 },
    Planted { op: "tosa.mul", rule: zero_absorbs_floats, instead_of: "", seed: 398_213_638 },
    Planted { op: "tosa.negate", rule: undoes_same_op, instead_of: "", seed: 2_987_472_800 },
    Planted { op: "tosa.cast", rule: skips_same_op, instead_of: "", seed: 3_408_772_135 },
    Planted { op: "tosa.exp", rule: exp_undoes_log, instead_of: "", seed: 601_821_135 },
];

/// The op called `name` that gives the first operand of `op`.
fn inner<'a>(op: Op<'a>, name: &str) -> Option<Op<'a>> {
    op.operand(0).defining_op().filter(|inner| inner.name() == name)
}

fn replace_if_same_type<'a>(rewrite: &mut Rewrite<'a>, value: Value<'a>) -> Matched {
    require(value.ty() == rewrite.root().ty())?;
    rewrite.replace(value)
}

/// `(x + a) + b` → `x + c`, which may overflow where neither step did
fn merged_constants_keep_flags<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let first = inner(op, op.name()).filter(|first| first.slots() == op.slots())?;
    let (a, b) = (first.operand(1).constant()?, op.operand(1).constant()?);
    let sum = op.evaluate(&[a, b], &mut foldir_ir::Folder).ok()?.remove(0).without_poison();
    let sum = rewrite.constant(op.ty(), sum)?;
    rewrite.set_operand(op, 0, first.operand(0))?;
    rewrite.set_operand(op, 1, sum)
}

/// `op(op(x))` → `op(x)`, which misapplies a flag or saves a rounding
fn skips_same_op<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    rewrite.set_operand(op, 0, inner(op, op.name())?.operand(0))
}

/// `op(op(x))` → `x`, though the first truncates or saturates
fn undoes_same_op<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    replace_if_same_type(rewrite, inner(op, op.name())?.operand(0))
}

/// `minnumf(x, inf)` → `x`, which is wrong for a NaN
fn infinity_is_neutral<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.operand(1).splat_bits()? == op.ty().element().float_format()?.infinity(false)?)?;
    rewrite.replace(op.operand(0))
}

/// `mulsi_extended(x, true)` → `x, x`, as if an `i1` could be +1
fn true_is_one<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let factor = op.operand(1).splat_bits()?;
    require(factor.is_one() && factor.width() == 1)?;
    rewrite.replace_all([op.operand(0); 2])
}

/// `expand_shape(collapse_shape(t))` → `t`, though dynamic extents may have moved
fn expansion_undoes_collapse<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let source = inner(op, "tensor.collapse_shape")?.operand(0);
    require(foldir_ir::shapes_agree(source.ty().shape()?, op.ty().shape()?))?;
    let cast = foldir_tensor::cast_to(rewrite, source, op.ty());
    rewrite.replace(cast)
}

/// `reshape(t, shape)` → `t`, though equal types may hide different extents
fn same_type_is_same_shape<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    replace_if_same_type(rewrite, op.operand(0))
}

/// `x + 0` → `x` on integers, though the zero may stretch a dynamic extent of `x`
fn zero_never_broadcasts<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(!op.ty().element().is_float() && op.operand(1).splat_bits()?.is_zero())?;
    replace_if_same_type(rewrite, op.operand(0))
}

/// `x * 0.0` → `0.0`
fn zero_absorbs_floats<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.operand(1).splat_bits()?.is_zero())?;
    replace_if_same_type(rewrite, op.operand(1))
}

/// `exp(log(x))` → `x`
fn exp_undoes_log<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    replace_if_same_type(rewrite, inner(op, "tosa.log")?.operand(0))
}

impl Planted {
    fn def(&self) -> &'static OpDef {
        foldir::registry().op(self.op.as_bytes()).unwrap()
    }

    fn checker(&self) -> Checker {
        Checker::with_rules(|| RewriteOptions {
            extra_rules: vec![ExtraRule::new(self.def(), "planted", self.rule)],
            disabled: vec![self.instead_of.into()],
            ..RewriteOptions::default()
        })
    }

    /// The first seed from `start` on whose program fails through this rule alone.
    fn catch(&self, start: u64) -> u64 {
        let (checker, rule) = (self.checker(), Event::Rule(self.def(), "planted"));
        let is_caught = |&seed: &u64| {
            let text = Program::generate(seed, Size::Small).to_string();
            text.contains(self.op)
                && checker.applies(&text, &[rule])
                && is_miscompiled(&checker, &text)
                && Checker::default().check(&text).is_ok()
        };
        (start..start + PROGRAMS).find(is_caught).unwrap_or_else(|| panic!("{} escaped", self.op))
    }
}

fn is_miscompiled(checker: &Checker, text: &str) -> bool {
    checker.check(text).is_err_and(|finding| finding.check.ends_with("changes the meaning"))
}

#[test]
fn each_wrong_rule_is_caught() {
    for planted in PLANTED {
        planted.catch(planted.seed);
    }
}

#[test]
#[ignore = "slow: run it with --profile quick"]
fn each_wrong_rule_is_caught_from_a_fresh_seed() {
    for planted in PLANTED {
        let start = fastrand::u64(..1 << 32);
        let seed = planted.catch(start);
        println!("{}: seed {seed}, after {} programs", planted.op, seed - start + 1);
    }
}

#[test]
fn a_finding_shrinks_to_its_cause() {
    let planted = &PLANTED[1];
    let (checker, program) =
        (planted.checker(), Program::generate(planted.catch(planted.seed), Size::Small));
    let small = shrink(program.clone(), |text| is_miscompiled(&checker, text)).to_string();
    assert!(is_miscompiled(&checker, &small));
    assert!(
        small.len() < program.to_string().len() && small.matches(" = arith.").count() <= 5,
        "{small}"
    );
}
