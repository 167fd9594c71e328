//! A long block is read on several threads, and gives what it does on one.

use foldir_ir::{Body, Module, PrintOptions};

use crate::toy::registry;

/// Enough ops for several pieces. They use values from far back, some from inside a region.
fn long_function(middle: &str) -> String {
    const STEPS: usize = 2400;
    let padding = "/".repeat(300);
    let mut text = String::from("func.func @f(%v0: i32, %other: f32) {\n");
    for step in 0..STEPS {
        let (next, far) = (step + 1, step / 7);
        text += &format!(
            "  %pair{step}:2 = \"any.op\"(%v{far}) ({{ {padding}
    %inner = toy.add %v{step}, %v0 : i32
  }}) : (i32) -> (i32, i32) loc(#end)
  %v{next} = toy.add %pair{step}#1, %pair{far}#0 : i32\n"
        );
        text += if step == STEPS / 2 { middle } else { "" };
    }
    text + "  return\n}\n#end = loc(\"end\")"
}

/// The module with what else rules go by, the order of uses and the count of blocks, or the error.
fn read_on(threads: usize, text: &str) -> Result<String, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let module =
        pool.install(|| Module::parse(text, &registry())).map_err(|why| why.to_string())?;
    let mut out = Vec::new();
    module.write(&PrintOptions { locations: true, ..Default::default() }, &mut out).unwrap();
    let mut users = Vec::new();
    module.body().walk_all(&mut |op| {
        users.extend(op.results().flat_map(|own| own.users()).map(|user| user.origin().offset));
    });
    let blocks: Vec<_> = module.body().nested().map(Body::block_id_bound).collect();
    Ok(format!("{}{users:?}{blocks:?}", String::from_utf8(out).unwrap()))
}

#[test]
fn valid_text_is_read_alike() {
    for middle in [
        "",
        "  \"any.op\"() {id = distinct[7]<>} : () -> ()\n",
        "  \"any.br\"()[^next] : () -> ()\n^next:\n",
    ] {
        let text = long_function(middle);
        assert!(read_on(3, &text).unwrap() == read_on(1, &text).unwrap(), "{middle}");
    }
}

#[test]
fn a_name_that_does_not_fit_earlier_text_is_the_same_error() {
    for (middle, message) in [
        ("  %v3 = toy.constant 1 : i32\n", "%v3 is defined twice"),
        ("  \"any.op\"() ({ %v3 = toy.constant 1 : i32 }) : () -> ()\n", "%v3 is defined twice"),
        ("  %sum = toy.add %other, %other : i32\n", "%other is f32, but is used here as i32"),
        ("  %sum = toy.add %pair3#2, %v0 : i32\n", "%pair3 has only 2 values"),
        ("  %sum = toy.add %missing, %v0 : i32\n", "%missing is not defined here"),
        ("  %sum = toy.add %v2400, %v0 : i32\n", "where that is not yet defined"),
    ] {
        let text = long_function(middle);
        let error = read_on(3, &text).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!(Err(error), read_on(1, &text));
    }
}

/// A constant of `3 x 200 x 100` numbers, with the first `old` past its middle replaced by `new`.
fn long_literal(old: &str, new: &str) -> String {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let row = |at: i32| list((0..100).map(|column| (100 * at + column).to_string()).collect());
    let plane = |at: i32| list((0..200).map(|line| row(200 * at + line)).collect());
    let literal = list((0..3).map(plane).collect());
    let (front, back) = literal.split_at(literal.len() / 2);
    let back = back.replacen(old, new, 1);
    format!("\"any.op\"() {{a = dense<{front}{back}> : tensor<3x200x100xi24>}} : () -> ()")
}

#[test]
fn a_long_literal_is_read_in_order() {
    let hex: String = (0..60_000u32).map(|n| format!("{:06X}", n.swap_bytes() >> 8)).collect();
    for (old, new) in [("", ""), (", ", " ,\n"), (", ", ", // 1, 2>\n"), ("], ", "] // ]\n,")] {
        assert!(read_on(3, &long_literal(old, new)).unwrap().contains(&hex), "{new}");
    }
}

#[test]
fn an_irregular_long_literal_is_an_error() {
    for (old, new, message) in [
        ("], [", ", ", "the shape of this literal"),
        ("]], [[", "], [", "the shape of this literal"),
        ("40000, ", "", "the shape of this literal"),
        ("50000, ", "// 50000,\n", "the shape of this literal"),
        ("50000", "[50000]", "the shape of this literal"),
        ("50000", "50000000", "out of range"),
    ] {
        let error = read_on(3, &long_literal(old, new)).unwrap_err();
        assert!(error.contains(message), "{old}: {error}");
    }
}

#[test]
fn pieces_that_together_expand_too_far_are_the_same_error() {
    let alias = format!("#long = \"{}\"\n", "a".repeat(40_000));
    let text = alias
        + &format!("\"any.op\"() {{a = #long}} : () -> () {}\n", "/".repeat(300)).repeat(4000);
    let error = read_on(3, &text).unwrap_err();
    assert!(error.contains("expands to far more"), "{error}");
    assert_eq!(Err(error), read_on(1, &text));
}
