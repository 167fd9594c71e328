//! Small TOSA programs, written an op to a line.

use foldir::ir::Module;
use foldir::{FoldOptions, Summary, fold_with};

/// A function `@main` from lines such as `y = add x c -> 2x3xf32` and `c = [1.0, 2.0] -> 2xf32`.
/// Attributes follow the operands in braces, `s = shape 2, 3` is a shape, and `return` ends it. The
/// zero points and the shift of an op are left out.
pub(crate) fn program(arguments: &[&str], lines: &str) -> String {
    let split =
        |text: &'_ str| text.split_once(": ").map(|(a, b)| (a.to_owned(), format!("tensor<{b}>")));
    let mut types: Vec<(String, String)> = arguments.iter().filter_map(|own| split(own)).collect();
    let declared: Vec<_> = types.iter().map(|(name, ty)| format!("%{name}: {ty}")).collect();
    let (mut body, mut results) = (String::new(), String::new());
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let listed = |names: &[&str]| {
            let ty = |name: &&str| types.iter().find(|own| own.0 == *name).expect(name).1.clone();
            let names_text = names.iter().map(|name| format!("%{name}")).collect::<Vec<_>>();
            (names_text.join(", "), names.iter().map(ty).collect::<Vec<_>>().join(", "))
        };
        if let Some(names) = line.strip_prefix("return ") {
            let (names, types) = listed(&names.split(' ').collect::<Vec<_>>());
            body += &format!("return {names} : {types}\n");
            results = types;
            continue;
        }
        let (name, op) = line.split_once(" = ").expect(line);
        let (text, ty) = if let Some(sizes) = op.strip_prefix("shape ") {
            let rank = sizes.split(',').count();
            let values = format!("values = dense<[{sizes}]> : tensor<{rank}xindex>");
            (format!("tosa.const_shape {{{values}}} : ()"), format!("!tosa.shape<{rank}>"))
        } else {
            let (op, ty) = op.rsplit_once(" -> ").expect(line);
            let ty = format!("tensor<{ty}>");
            if op.starts_with(char::is_alphabetic) {
                let (op, attributes) = op.split_at(op.find(" {").unwrap_or(op.len()));
                let words: Vec<&str> = op.split(' ').collect();
                let (mut names, mut operand_types) = listed(&words[1..]);
                let element =
                    listed(&words[1..2]).1.rsplit(['x', '<']).next().unwrap().replace('>', "");
                let (count, element) = match words[0] {
                    "mul" => (1, "i8".into()),
                    op if op.contains("conv") || op == "matmul" => (2, element),
                    _ => (0, element),
                };
                let zero = if element.starts_with('i') { "0" } else { "0.0" };
                let (zero_name, zero_type) =
                    (format!("{name}_zero"), format!("tensor<1x{element}>"));
                body += &format!("%{zero_name} = arith.constant dense<{zero}> : {zero_type}\n");
                names += &format!(", %{zero_name}").repeat(count);
                operand_types += &format!(", {zero_type}").repeat(count);
                (format!("tosa.{} {names}{attributes} : ({operand_types})", words[0]), ty)
            } else {
                (format!("\"tosa.const\"() <{{values = dense<{op}> : {ty}}}> : ()"), ty)
            }
        };
        body += &format!("%{name} = {text} -> {ty}\n");
        types.push((name.into(), ty));
    }
    format!("func.func @main({}) -> ({results}) {{\n{body}}}", declared.join(", "))
}

pub(crate) fn try_fold(text: &str, options: FoldOptions) -> Result<(Module, Summary), String> {
    let module = Module::parse(text, &foldir::registry());
    let mut module = module.unwrap_or_else(|error| panic!("{error}\nin {text}"));
    let summary = fold_with(&mut module, options).map_err(|error| error.message().to_owned())?;
    Ok((module, summary))
}

/// The names of the ops that run, without their dialect.
pub(crate) fn work(module: &Module) -> String {
    let mut names = Vec::new();
    module.body().walk_all(&mut |op| {
        if op.results().len() > 0 && op.constant_attribute().is_none() {
            names.extend(op.name().split_once('.').map(|(_, name)| name));
        }
    });
    names.join(" ")
}
