//! The generated inputs. Each is written as it is made, so that this process stays small.

use std::io::{self, Write};

use fastrand::Rng;

/// An input, and the flags that do the same job on it in both tools.
pub(super) struct Workload {
    pub(super) name: &'static str,
    pub(super) flags: &'static [&'static str],
    pub(super) write: fn(&mut Sink<'_>) -> io::Result<()>,
    pub(super) form: Form,
}

/// How the tools get what a workload writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    File,
    Piped,
    /// As `foldir-opt` writes it with this flag.
    Converted(&'static str),
    /// In LLVM 24's syntax, though the peer gets LLVM 22's.
    Llvm24,
}

pub(super) struct Sink<'a> {
    pub(super) out: &'a mut dyn Write,
    pub(super) rng: Rng,
    pub(super) scale: f64,
}

const CANONICALIZE: &[&str] = &["--canonicalize", "--cse"];
const GENERIC: &[&str] = &["--canonicalize", "--cse", "--mlir-print-op-generic"];
const LOCATIONS: &[&str] = &["--canonicalize", "--cse", "--mlir-print-debuginfo"];
const BYTECODE: &[&str] = &["--canonicalize", "--cse", "--emit-bytecode"];
const SPLIT: &[&str] = &["--canonicalize", "--split-input-file"];
pub(super) const LAYERWISE: &[&str] =
    &["--tosa-layerwise-constant-fold", "--canonicalize", "--cse"];

const fn workload(
    name: &'static str,
    flags: &'static [&'static str],
    write: fn(&mut Sink<'_>) -> io::Result<()>,
) -> Workload {
    Workload { name, flags, write, form: Form::File }
}

const fn functions(name: &'static str, flags: &'static [&'static str], form: Form) -> Workload {
    Workload { name, flags, write: |sink| sink.functions(sink.scaled(15_000), ""), form }
}

pub(super) const WORKLOADS: &[Workload] = &[
    workload("start-up", CANONICALIZE, |sink| sink.functions(1, "")),
    workload("long-block", CANONICALIZE, |sink| sink.long_block()),
    functions("functions", CANONICALIZE, Form::File),
    functions("functions-stdin", CANONICALIZE, Form::Piped),
    functions("functions-generic", GENERIC, Form::Converted("--mlir-print-op-generic")),
    functions("functions-locations", LOCATIONS, Form::Converted("--mlir-print-debuginfo")),
    functions("functions-bytecode", BYTECODE, Form::Converted("--emit-bytecode")),
    workload("functions-split", SPLIT, |sink| sink.functions(sink.scaled(1000), "// -----\n")),
    workload("layers", CANONICALIZE, |sink| sink.layers()),
    Workload {
        form: Form::Llvm24,
        ..workload("layers-llvm24", CANONICALIZE, |sink| sink.layers())
    },
    workload("fold-chain", CANONICALIZE, |sink| sink.fold_chain()),
    workload("blocks", CANONICALIZE, |sink| sink.blocks()),
    workload("distinct-constants", CANONICALIZE, |sink| sink.distinct_constants()),
    workload("similar-constants", CANONICALIZE, |sink| sink.similar_constants()),
    workload("chain-f32", CANONICALIZE, |sink| sink.chain(F32, ["addf", "mulf", "maximumf"])),
    workload("chain-f16", CANONICALIZE, |sink| sink.chain(F16, ["addf", "mulf", "minimumf"])),
    workload("chain-bf16", CANONICALIZE, |sink| sink.chain(BF16, ["subf", "divf", "addf"])),
    workload("chain-f8", CANONICALIZE, |sink| sink.chain(F8, ["mulf", "addf", "subf"])),
    workload("chain-i32", CANONICALIZE, |sink| sink.chain(I32, ["muli", "maxsi", "addi"])),
    workload("chain-i4", CANONICALIZE, |sink| sink.chain(I4, ["addi", "muli", "minui"])),
    workload("transpose-i8", LAYERWISE, |sink| sink.transpose(I8)),
    workload("transpose-f16", LAYERWISE, |sink| sink.transpose(F16)),
];

/// An element type, its bytes, and the bits to keep and to set in a random value. Floats stay
/// near 1, so that chains of ops on them neither overflow nor turn into NaN.
#[derive(Clone, Copy)]
struct Element(&'static str, usize, u32, u32);

const F32: Element = Element("f32", 4, 0x80FF_FFFF, 0x3F00_0000);
const F16: Element = Element("f16", 2, 0x87FF, 0x3800);
const BF16: Element = Element("bf16", 2, 0x80FF, 0x3F00);
const F8: Element = Element("f8E4M3FN", 1, 0x8F, 0x30);
const I32: Element = Element("i32", 4, u32::MAX, 0);
const I8: Element = Element("i8", 1, 0xFF, 0);
const I4: Element = Element("i4", 1, 0xF, 0);

impl Sink<'_> {
    fn scaled(&self, count: usize) -> usize {
        (count as f64 * self.scale).ceil() as usize
    }

    fn dense(&mut self, Element(_, bytes, keep, set): Element, count: usize) -> io::Result<()> {
        write!(self.out, "dense<\"0x")?;
        for _ in 0..count {
            let bits = (self.rng.u32(..) & keep | set).swap_bytes() >> (32 - 8 * bytes);
            write!(self.out, "{bits:00$X}", 2 * bytes)?;
        }
        write!(self.out, "\">")
    }

    /// Comparisons, selects and casts in one block, with one value that every step uses.
    fn long_block(&mut self) -> io::Result<()> {
        let steps = self.scaled(60_000);
        writeln!(self.out, "func.func @main(%v0: i64, %limit: i64) -> i64 {{")?;
        for step in 0..steps {
            let (next, offset) = (step + 1, self.rng.i64(0..4));
            writeln!(
                self.out,
                "  %narrow{step} = arith.constant {offset} : i16
  %wide{step} = arith.extsi %narrow{step} : i16 to i64
  %sum{step} = arith.addi %wide{step}, %v{step} : i64
  %over{step} = arith.cmpi sgt, %sum{step}, %limit : i64
  %half{step} = arith.shrui %sum{step}, %wide{step} : i64
  %v{next} = arith.select %over{step}, %half{step}, %sum{step} : i64"
            )?;
        }
        writeln!(self.out, "  return %v{steps} : i64\n}}")
    }

    /// Small functions with a loop, a branch and tensor ops.
    fn functions(&mut self, count: usize, separator: &str) -> io::Result<()> {
        for index in 0..count {
            let ty = format!("tensor<{}xf32>", self.rng.u32(2..200));
            let separator = if index == 0 { "" } else { separator };
            writeln!(
                self.out,
                "{separator}func.func @sum{index}(%row: {ty}, %start: f32) -> f32 {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %any = tensor.cast %row : {ty} to tensor<?xf32>
  %len = tensor.dim %any, %zero : tensor<?xf32>
  %filled = arith.cmpi ne, %len, %zero : index
  %sum = scf.if %filled -> f32 {{
    %total = scf.for %at = %zero to %len step %one iter_args(%so_far = %start) -> f32 {{
      %element = tensor.extract %any[%at] : tensor<?xf32>
      %next = arith.addf %so_far, %element : f32
      scf.yield %next : f32
    }}
    scf.yield %total : f32
  }} else {{
    scf.yield %start : f32
  }}
  return %sum : f32
}}"
            )?;
        }
        Ok(())
    }

    /// A deep TOSA network, of which each layer has something to clean up.
    fn layers(&mut self) -> io::Result<()> {
        let (count, ty, column) = (self.scaled(25_000), "tensor<16x16xf32>", "tensor<16x1xf32>");
        writeln!(self.out, "func.func @main(%v0: {ty}) -> {ty} {{")?;
        for layer in 0..count {
            let (next, limit) = (layer + 1, self.rng.u32(2..9));
            let clamp =
                |most| format!("{{min_val = 0.0 : f32, max_val = {most}.0 : f32}} : ({ty})");
            let (first, second) = (clamp(limit), clamp(6));
            writeln!(
                self.out,
                "  %most{layer} = tosa.reduce_max %v{layer} {{axis = 1 : i32}} : ({ty}) -> {column}
  %less{layer} = tosa.sub %v{layer}, %most{layer} : ({ty}, {column}) -> {ty}
  %same{layer} = tosa.cast %less{layer} : ({ty}) -> {ty}
  %part{layer} = tosa.clamp %same{layer} {first} -> {ty}
  %v{next} = tosa.clamp %part{layer} {second} -> {ty}"
            )?;
        }
        writeln!(self.out, "  return %v{count} : {ty}\n}}")
    }

    /// Ops of which each folds once the one before it has.
    fn fold_chain(&mut self) -> io::Result<()> {
        let count = self.scaled(200_000);
        writeln!(self.out, "func.func @main() -> i64 {{")?;
        writeln!(self.out, "  %v0 = arith.constant 1 : i64\n  %odd = arith.constant 40503 : i64")?;
        for index in 0..count {
            let op = ["muli", "addi", "xori"][self.rng.usize(..3)];
            writeln!(self.out, "  %v{} = arith.{op} %v{index}, %odd : i64", index + 1)?;
        }
        writeln!(self.out, "  return %v{count} : i64\n}}")
    }

    /// A chain of blocks that each may leave for one exit. Half of the conditions are constant.
    fn blocks(&mut self) -> io::Result<()> {
        let count = self.scaled(20_000);
        writeln!(self.out, "func.func @main(%x: i32, %stay: i1) -> i32 {{")?;
        writeln!(self.out, "  %always = arith.constant true\n  cf.br ^b0(%x : i32)")?;
        for index in 0..count {
            let (next, condition) = (index + 1, if self.rng.bool() { "%stay" } else { "%always" });
            writeln!(
                self.out,
                "^b{index}(%in{index}: i32):
  %out{index} = arith.muli %in{index}, %x : i32
  cf.cond_br {condition}, ^b{next}(%out{index} : i32), ^b{count}(%in{index} : i32)"
            )?;
        }
        writeln!(self.out, "^b{count}(%result: i32):\n  return %result : i32\n}}")
    }

    fn distinct_constants(&mut self) -> io::Result<()> {
        let count = self.scaled(150_000);
        writeln!(self.out, "func.func @main(%v0: f64) -> f64 {{")?;
        for index in 0..count {
            writeln!(self.out, "  %k{index} = arith.constant {:.9} : f64", self.rng.f64())?;
            writeln!(self.out, "  %v{} = arith.addf %v{index}, %k{index} : f64", index + 1)?;
        }
        writeln!(self.out, "  return %v{count} : f64\n}}")
    }

    /// Large constants that differ in one element, which a sample is likely to miss.
    fn similar_constants(&mut self) -> io::Result<()> {
        let (count, ty) = (self.scaled(2000), "tensor<4096xi32>");
        writeln!(self.out, "func.func @main(%v0: {ty}) -> {ty} {{")?;
        for index in 0..count {
            let [before, after] = [1234, 2861].map(|len| "01000000".repeat(len));
            let odd_one = (index as u32 + 2).swap_bytes();
            let data = format_args!("{before}{odd_one:08X}{after}");
            writeln!(self.out, "  %k{index} = arith.constant dense<\"0x{data}\"> : {ty}")?;
            writeln!(self.out, "  %v{} = arith.muli %v{index}, %k{index} : {ty}", index + 1)?;
        }
        writeln!(self.out, "  return %v{count} : {ty}\n}}")
    }

    /// Six elementwise ops on two constants of an odd size.
    fn chain(&mut self, element: Element, ops: [&str; 3]) -> io::Result<()> {
        let rows = self.scaled(1021);
        let ty = format!("tensor<{rows}x2039x{}>", element.0);
        writeln!(self.out, "func.func @main() -> {ty} {{")?;
        for name in ["%v0", "%other"] {
            write!(self.out, "  {name} = arith.constant ")?;
            self.dense(element, rows * 2039)?;
            writeln!(self.out, " : {ty}")?;
        }
        for (index, op) in ops.iter().chain(&ops).enumerate() {
            writeln!(self.out, "  %v{} = arith.{op} %v{index}, %other : {ty}", index + 1)?;
        }
        writeln!(self.out, "  return %v6 : {ty}\n}}")
    }

    /// A transpose of rank 5.
    fn transpose(&mut self, element: Element) -> io::Result<()> {
        let (outer, name) = (self.scaled(61), element.0);
        let from = format!("tensor<{outer}x5x127x3x131x{name}>");
        let to = format!("tensor<131x127x{outer}x3x5x{name}>");
        write!(self.out, "func.func @main() -> {to} {{\n  %w = \"tosa.const\"() <{{values = ")?;
        self.dense(element, outer * 5 * 127 * 3 * 131)?;
        writeln!(
            self.out,
            " : {from}}}> : () -> {from}
  %t = tosa.transpose %w {{perms = array<i32: 4, 2, 0, 3, 1>}} : ({from}) -> {to}
  return %t : {to}
}}"
        )
    }
}
