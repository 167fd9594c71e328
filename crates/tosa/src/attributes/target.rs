//! Attributes that no op declares: what a module needs of its target, and old-style zero points.

use foldir_ir::{
    Attribute, EnumDef, EnumStorage, ParametricDef, Parsed, Parser, Printer, Type, Version,
};

const fn cases(name: &'static str, cases: &'static [(&'static str, u32)]) -> EnumDef {
    EnumDef { storage: EnumStorage::Dialect(name), cases, separator: None }
}

pub(crate) static VERSION: EnumDef =
    cases("tosa.specification_version", &[("1.0", 0), ("1.1.draft", 1)]);
pub(crate) static LEVEL: EnumDef = cases("tosa.level", &[("none", 0), ("8k", 1)]);
pub(crate) static PROFILE: EnumDef =
    cases("tosa.prof", &[("none", 0), ("pro_int", 1), ("pro_fp", 2)]);
pub(crate) static EXTENSION: EnumDef = cases(
    "tosa.ext",
    &[
        ("none", 0),
        ("int16", 1),
        ("int4", 2),
        ("bf16", 3),
        ("fp8e4m3", 4),
        ("fp8e5m2", 5),
        ("fft", 6),
        ("variable", 7),
        ("controlflow", 8),
        ("doubleround", 9),
        ("inexactround", 10),
        ("dynamic", 11),
        ("mxfp", 12),
        ("int64", 13),
        ("shape", 14),
        ("mxfp_conv", 15),
        ("mx_common", 16),
        ("mx_fp4e2m1", 17),
        ("mx_fp6e2m3", 18),
        ("mx_fp6e3m2", 19),
        ("mx_fp8e4m3", 20),
        ("mx_fp8e5m2", 21),
        ("mx_int8", 22),
    ],
);

/// The value of the first extension that LLVM 22 does not know.
const FIRST_NEW_EXTENSION: u32 = 15;

/// The fields of `#tosa.target_env`, each with its cases and whether it is a list of them.
static TARGET_FIELDS: [(&str, &EnumDef, bool); 4] = [
    ("specification_version", &VERSION, false),
    ("level", &LEVEL, false),
    ("profiles", &PROFILE, true),
    ("extensions", &EXTENSION, true),
];

fn parse_target(parser: &mut Parser) -> Parsed<Vec<Attribute>> {
    let mut fields = Vec::new();
    for &(name, def, is_list) in &TARGET_FIELDS {
        for token in [if fields.is_empty() { "<" } else { "," }, name, "="] {
            parser.expect(token)?;
        }
        fields.push(if is_list {
            let cases: Vec<_> = parser.list("[", "]", |parser| parser.enum_attribute(def))?;
            Attribute::Array(cases.into())
        } else {
            parser.enum_attribute(def)?
        });
    }
    parser.expect(">")?;
    Ok(fields)
}

fn print_target(fields: &[Attribute], printer: &mut Printer) {
    printer.list(
        "<",
        ">",
        TARGET_FIELDS.iter().zip(fields),
        |printer, (&(name, def, _), field)| {
            printer.text(name);
            printer.text(" = ");
            match field.as_array() {
                Some(cases) => printer.list("[", "]", cases, |out, case| out.enum_cases(def, case)),
                None => printer.enum_cases(def, field),
            }
        },
    );
}

fn target_since(fields: &[Attribute]) -> Version {
    let mut extensions = fields.iter().filter_map(Attribute::as_array).flatten();
    let is_new = |case| EXTENSION.value_of(case) >= Some(FIRST_NEW_EXTENSION);
    if extensions.any(is_new) { Version::Llvm24 } else { Version::Llvm22 }
}

/// `<a = 1, b = 2>`, with each of `names` once, in any order.
fn parse_integers(names: &[&str], parser: &mut Parser) -> Parsed<Vec<Attribute>> {
    let mut values = vec![None; names.len()];
    parser.delimited("<", ">", |parser| {
        let index = (0..names.len()).find(|&at| values[at].is_none() && parser.eat(names[at]));
        let index = index.ok_or_else(|| parser.expected(names.join(" or ")))?;
        parser.expect("=")?;
        values[index] = Some(Attribute::int(Type::I64, parser.integer()?));
        Ok(())
    })?;
    values.into_iter().collect::<Option<_>>().ok_or_else(|| parser.expected(names.join(" and ")))
}

fn print_integers(names: &[&str], values: &[Attribute], printer: &mut Printer) {
    printer.list("<", ">", names.iter().zip(values), |printer, (name, value)| {
        printer.text(name);
        printer.text(" = ");
        printer.attribute_without_type(value);
    });
}

macro_rules! zero_points {
    ($name:literal: $($field:literal),+) => {
        ParametricDef {
            name: $name,
            parse: |parser| parse_integers(&[$($field),+], parser),
            print: |values, printer| print_integers(&[$($field),+], values, printer),
            storage: None,
            since: |_| Version::Llvm22,
        }
    };
}

pub(crate) static TARGET: ParametricDef = ParametricDef {
    name: "tosa.target_env",
    parse: parse_target,
    print: print_target,
    storage: None,
    since: target_since,
};
pub(crate) static CONV: ParametricDef = zero_points!("tosa.conv_quant": "input_zp", "weight_zp");
pub(crate) static MATMUL: ParametricDef = zero_points!("tosa.matmul_quant": "a_zp", "b_zp");
pub(crate) static PAD: ParametricDef = zero_points!("tosa.pad_quant": "input_zp");
pub(crate) static UNARY: ParametricDef = zero_points!("tosa.unary_quant": "input_zp", "output_zp");
