//! Times compiled regions and loops, in nanoseconds for each element or trip.
//!
//! `cargo bench -p foldir -- [ROW...]` runs the rows whose names contain any `ROW`. A table's
//! comment gives the same in NumPy, with `i, j = np.indices((2048, 2048))`.

use std::time::Instant;

use foldir::ir::Module;
use foldir::passes::Interpreter;

const SIDE: usize = 2048;
const TRIPS: usize = 1 << 22;
const RUNS: usize = 7;

/// The ops that give the `f32` called `%v` from the coordinates `%i` and `%j`.
const TABLES: &[(&str, &str)] = &[
    // np.where(j <= i, np.float32(0), np.float32(-1e9))
    (
        "table-mask",
        "%zero = arith.constant 0.0 : f32
         %low = arith.constant -1.0e9 : f32
         %is_past = arith.cmpi ule, %j, %i : index
         %v = arith.select %is_past, %zero, %low : f32",
    ),
    // (i * j + i).astype(np.int32).astype(np.float32) * np.float32(0.5)
    (
        "table-products",
        "%half = arith.constant 0.5 : f32
         %product = arith.muli %i, %j : index
         %sum = arith.addi %product, %i : index
         %narrow = arith.index_cast %sum : index to i32
         %float = arith.sitofp %narrow : i32 to f32
         %v = arith.mulf %float, %half : f32",
    ),
];

/// The type that a loop carries, its first value, and the ops that give `%next` from `%last` and `%i`.
const LOOPS: &[(&str, &str, &str, &str)] = &[
    (
        "loop-multiply-add",
        "index",
        "3",
        "%square = arith.muli %last, %last : index
         %next = arith.addi %square, %i : index",
    ),
    (
        "loop-floats",
        "f32",
        "0.0",
        "%half = arith.constant 0.5 : f32
         %narrow = arith.index_cast %i : index to i32
         %float = arith.sitofp %narrow : i32 to f32
         %halved = arith.mulf %last, %half : f32
         %next = arith.addf %halved, %float : f32",
    ),
    (
        "loop-branch-and-read",
        "index",
        "0",
        "%table = arith.constant dense<[2, 0, 3, 1]> : tensor<4xindex>
         %is_odd = arith.index_cast %i : index to i1
         %next = scf.if %is_odd -> index {
           %entry = tensor.extract %table[%last] : tensor<4xindex>
           scf.yield %entry : index
         } else {
           scf.yield %last : index
         }",
    ),
    (
        "loop-inserts",
        "tensor<4194304xindex>",
        "dense<0>",
        "%next = tensor.insert %i into %last[%i] : tensor<4194304xindex>",
    ),
];

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let time = |name: &str, count: usize, ty: &str, body: String| {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.contains(word)) {
            return;
        }
        let text = format!("func.func @main() -> {ty} {{ {body} return %result : {ty} }}");
        let module = Module::parse(&text, &foldir::registry()).expect("the rows are valid");
        let mut interpreter = Interpreter::new(&module);
        let times = (0..RUNS).map(|_| {
            let start = Instant::now();
            interpreter.call("main", Vec::new()).expect("the rows are defined");
            start.elapsed()
        });
        let nanoseconds = times.min().unwrap_or_default().as_secs_f64() * 1e9 / count as f64;
        println!("{name:24}{nanoseconds:8.2} ns{:8} steps", interpreter.steps() / count as u64);
    };
    for (name, ops) in TABLES {
        let ty = format!("tensor<{SIDE}x{SIDE}xf32>");
        let body = format!(
            "%result = tensor.generate {{ ^bb0(%i: index, %j: index):
               {ops}
               tensor.yield %v : f32
             }} : {ty}"
        );
        time(name, SIDE * SIDE, &ty, body);
    }
    for (name, ty, first, ops) in LOOPS {
        let body = format!(
            "%zero = arith.constant 0 : index
             %one = arith.constant 1 : index
             %trips = arith.constant {TRIPS} : index
             %first = arith.constant {first} : {ty}
             %result = scf.for %i = %zero to %trips step %one iter_args(%last = %first) -> {ty} {{
               {ops}
               scf.yield %next : {ty}
             }}"
        );
        time(name, TRIPS, ty, body);
    }
}
