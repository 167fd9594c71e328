//! The named ops. The shapes of a convolution's or a pool's operands are read off its name.

use itertools::Itertools;

use crate::generate::Generator;
use crate::generate::types::{BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, Scalar, Type};

const OF_FLOATS: &[&str] = &[
    "abs",
    "ceil",
    "floor",
    "negf",
    "reciprocal",
    "round",
    "sqrt",
    "square",
    "exp",
    "tanh",
    "erf",
    "log",
    "rsqrt",
];

/// The letters of each input and of the output.
const PRODUCTS: &[(&str, [&str; 3])] = &[
    ("dot", ["k", "k", ""]),
    ("matvec", ["mk", "k", "m"]),
    ("vecmat", ["k", "kn", "n"]),
    ("matmul", ["mk", "kn", "mn"]),
    ("quantized_matmul", ["mk", "kn", "mn"]),
    ("batch_matvec", ["bmk", "bk", "bm"]),
    ("batch_vecmat", ["bk", "bkn", "bn"]),
    ("batch_matmul", ["bmk", "bkn", "bmn"]),
    ("quantized_batch_matmul", ["bmk", "bkn", "bmn"]),
    ("batch_reduce_matmul", ["bmk", "bkn", "mn"]),
    ("mmt4d", ["MKmk", "NKnk", "MNmn"]),
    ("batch_mmt4d", ["bMKmk", "bNKnk", "bMNmn"]),
    (
        "contract indexing_maps = [affine_map<(k, n, b, m) -> (k, b, m)>, \
         affine_map<(k, n, b, m) -> (n, k, b)>, affine_map<(k, n, b, m) -> (m, b, n)>]",
        ["kbm", "nkb", "mbn"],
    ),
];

pub(super) fn elementwise(g: &mut Generator) {
    let is_number = |ty: &Type| [I8, I32, F16, F32, F64].contains(&ty.element);
    let first = g.subject(
        |ty| ty.is_ranked_tensor() && is_number(ty),
        |g| {
            let (element, shape) = (g.dice.habit(&[I8, I32, F16, F32, F64]), g.any_shape(0));
            g.blurred(element, &shape)
        },
    );
    let (element, shape) = (first.ty.element, first.ty.shape());
    let mut inputs = vec![first];
    let name = match g.dice.below(8) {
        0..3 if element.is_float() => g.dice.pick(OF_FLOATS),
        3 => "copy",
        4 => {
            inputs =
                vec![g.tensor_of(BOOL, &shape), inputs.remove(0), g.tensor_of(element, &shape)];
            "select"
        }
        _ => {
            inputs.push(g.tensor_of(element, &shape));
            let own = if element.is_float() { "powf" } else { "div_unsigned" };
            g.dice.pick(&["add", "sub", "mul", "max", "min", "div", own])
        }
    };
    let kind = format!("{name}{}", if ["max", "min"].contains(&name) { "_signed" } else { "" });
    let head = match name {
        "copy" => name.into(),
        _ if g.leanings.llvm_24 => format!("elementwise <{kind}>"),
        _ if g.dice.chance(30) => format!("elementwise kind=#linalg.elementwise_kind<{kind}>"),
        _ => name.into(),
    };
    let element = if name == "copy" { g.dice.pick(&[element, I16, F32]) } else { element };
    let ty = g.blurred(element, &shape);
    let output = g.destination(&ty, false);
    g.named(&head, &inputs, &output);
}

pub(super) fn product(g: &mut Generator) {
    let (name, letters) = g.dice.pick(PRODUCTS);
    let most = if letters[0].len() > 3 { 2 } else { 7 };
    let sizes = "bmnkMNK".chars().map(|letter| (letter, g.extent().min(most))).collect_vec();
    accumulate(g, name, letters.map(|letters| shape_of(letters, &sizes)));
}

fn shape_of(letters: &str, sizes: &[(char, usize)]) -> Vec<usize> {
    letters.chars().filter_map(|letter| Some(sizes.iter().find(|own| own.0 == letter)?.1)).collect()
}

pub(super) fn windowed(g: &mut Generator) {
    let names = foldir::linalg::LINALG.ops.iter().map(|def| &def.name["linalg.".len()..]);
    let name = g
        .dice
        .pick(&names.filter(|name| name.contains("conv_") || name.contains("pool")).collect_vec());
    let is_spatial = |letter: char| "dhw".contains(letter);
    let (input, filter, output) = match name.trim_end_matches("_q").split('_').collect_vec()[..] {
        ["pooling", input, ..] => (input, input.matches(is_spatial).collect(), input.to_owned()),
        ["conv", _, input, filter] => (input, filter.to_owned(), input.replace('c', "f")),
        [.., input, filter] if name.starts_with("depthwise") => {
            (input, filter.into(), input.to_owned() + if filter.ends_with('m') { "m" } else { "" })
        }
        _ => {
            let spatial = &"dhw"[usize::from(b'3' - name.as_bytes()["conv_".len()])..];
            (spatial, spatial.into(), spatial.into())
        }
    };
    let has_steps = input.starts_with('n');
    let mut sizes = "ngcfm".chars().map(|letter| (letter, g.dice.count(1..=2))).collect_vec();
    let (mut in_filter, mut in_output) = (sizes.clone(), sizes.clone());
    let (mut strides, mut dilations) = (Vec::new(), Vec::new());
    for letter in input.chars().filter(|&letter| is_spatial(letter)) {
        let [windows, taps] = [(); 2].map(|()| g.dice.count(1..=2));
        let [stride, dilation] = [(); 2].map(|()| if has_steps { g.dice.count(1..=2) } else { 1 });
        sizes.push((letter, (windows - 1) * stride + (taps - 1) * dilation + g.dice.count(1..=2)));
        in_filter.push((letter, taps));
        in_output.push((letter, windows));
        strides.push(stride);
        dilations.push(dilation);
    }
    let list = |steps: &[usize]| format!("dense<{steps:?}> : tensor<{}xi64>", steps.len());
    let head = match has_steps {
        true => {
            format!("{name} {{strides = {}, dilations = {}}}", list(&strides), list(&dilations))
        }
        false => name.into(),
    };
    accumulate(
        g,
        &head,
        [shape_of(input, &sizes), shape_of(&filter, &in_filter), shape_of(&output, &in_output)],
    );
}

/// Writes an op that adds to its output, on operands of these shapes.
fn accumulate(g: &mut Generator, head: &str, [first, second, output]: [Vec<usize>; 3]) {
    let has_zero_points = head.starts_with("quantized") || head.contains("_q ");
    let pairs: &[[Scalar; 2]] = match has_zero_points || head.contains("unsigned") {
        true => &[[I8, I32], [I16, I32]],
        false => &[
            [F32, F32],
            [F32, F32],
            [F16, F32],
            [F16, F16],
            [BF16, BF16],
            [F64, F64],
            [I8, I32],
            [I8, I8],
            [I32, I64],
        ],
    };
    let [narrow, wide] = g.dice.habit(pairs);
    let mut inputs = vec![g.tensor_of(narrow, &first), g.tensor_of(narrow, &second)];
    inputs.extend((0..if has_zero_points { 2 } else { 0 }).map(|_| g.operand(&Type::scalar(I32))));
    let ty = g.blurred(wide, &output);
    let output = g.destination(&ty, true);
    g.named(head, &inputs, &output);
}
