//! Programs without arguments, made from the generic MLIR that `tosa-translate` prints.

use std::fmt::Write;
use std::fs;

use super::case::Case;
use crate::shell::Outcome;

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.trim_matches(['(', ')']).split(", ").filter(|item| !item.is_empty())
}

/// The element type of `tensor<2x3xf32>`.
fn element(ty: &str) -> &str {
    ty.rsplit(['x', '<']).next().unwrap_or_default().trim_end_matches('>')
}

/// The highest rank of any tensor in `graph`.
pub(super) fn rank(graph: &str) -> usize {
    let extents =
        |ty: &str| ty.split('x').take_while(|extent| extent.parse::<u64>().is_ok()).count();
    graph.split("tensor<").map(extents).max().unwrap_or(0)
}

fn is_list(ty: &str, len: usize) -> bool {
    ty == format!("!tosa.shape<{len}>") || ty == format!("tensor<{len}x{}>", element(ty))
}

fn constant(name: &str, values: &str, ty: &str) -> String {
    match between(ty, "!tosa.shape<", ">") {
        Some(rank) => format!(
            "{name} = tosa.const_shape {{values = dense<{values}> : tensor<{rank}xindex>}} : () -> {ty}\n"
        ),
        None => {
            format!(
                "{name} = \"tosa.const\"() <{{values = dense<{values}> : {ty}}}> : () -> {ty}\n"
            )
        }
    }
}

/// The elements of an `.npy` file of Arm's, as a string of hex.
fn hex(npy: &[u8], ty: &str) -> Option<String> {
    let header = u16::from_le_bytes(*npy.get(8..)?.first_chunk()?);
    let mut data = npy.get(10 + usize::from(header)..)?.to_vec();
    if element(ty) == "i48" {
        data = data.chunks(8).flat_map(|wide| &wide[..6]).copied().collect();
    }
    Some(format!("\"{}\"", const_hex::encode_prefixed(data)))
}

/// The test's graph with a constant in place of each argument.
pub(super) fn with_constant_inputs(case: &Case, graph: &str) -> Outcome<String> {
    let unexpected = || format!("cannot read the graph of {}", case.name());
    let results = between(graph, ") -> ", ", res_attrs").ok_or_else(unexpected)?;
    let mut lines = graph.lines().skip(2).peekable();
    let label = lines.next_if(|line| line.contains("^bb0(")).unwrap_or_default();
    let arguments = list(between(label, "(", ")").unwrap_or_default());
    let mut program = format!("func.func @main() -> {results} {{\n");
    for (argument, file) in arguments.zip(case.inputs()) {
        let (name, ty) = argument.split_once(": ").ok_or_else(unexpected)?;
        let values = hex(&fs::read(case.directory.join(file))?, ty).ok_or_else(unexpected)?;
        program += &constant(name, &values, ty);
    }
    for line in lines.take_while(|line| !line.starts_with("  }")) {
        writeln!(program, "{line}")?;
    }
    Ok(program + "}\n")
}

/// The op that the translator's own verifier refused, which its `errors` show, on constants: those
/// that the generator fixed, and otherwise zeros.
pub(super) fn refused_op(case: &Case, errors: &str) -> Option<String> {
    let (_, op) = errors.split_once("see current operation: ")?.1.split_once(" = ")?;
    let (inputs, results) = op.trim_end().rsplit_once(" : (")?.1.split_once(") -> ")?;
    let mut program = format!("func.func @main() -> {results} {{\n");
    for (position, (name, ty)) in list(between(op, "(", ")")?).zip(list(inputs)).enumerate() {
        let spell = |number: &f64| match element(ty).contains('f') {
            true => format!("{number:?}"),
            false => number.to_string(),
        };
        let values = match case.fixed_operand(position).as_deref() {
            Some([number]) => spell(number),
            Some(numbers) if is_list(ty, numbers.len()) => {
                format!("[{}]", numbers.iter().map(spell).collect::<Vec<_>>().join(", "))
            }
            _ => spell(&0.0),
        };
        program += &constant(name, &values, ty);
    }
    let names: Vec<_> = (0..list(results).count()).map(|index| format!("%result{index}")).collect();
    let (names, types) = (names.join(", "), results.trim_matches(['(', ')']));
    Some(format!("{program}{names} = {op}return {names} : {types}\n}}\n"))
}
