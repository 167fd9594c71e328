//! Attributes that no op declares: what a module needs of its target, and old-style zero points.

use foldir_ir::{
    Attribute, EnumDef, EnumStorage, I64, ParametricDef, Parsed, Parser, Printer, Version,
    dialect_attribute,
};

const fn cases(name: &'static str, cases: &'static [(&'static str, u32)]) -> EnumDef {
    EnumDef { storage: EnumStorage::Dialect(name), cases, separator: None, new_in_24: &[] }
}

pub(crate) static VERSION: EnumDef =
    cases("tosa.specification_version", &[("1.0", 0), ("1.1.draft", 1)]);
pub(crate) static LEVEL: EnumDef = cases("tosa.level", &[("none", 0), ("8k", 1)]);
pub(crate) static PROFILE: EnumDef =
    cases("tosa.prof", &[("none", 0), ("pro_int", 1), ("pro_fp", 2)]);
pub(crate) static EXTENSION: EnumDef = EnumDef {
    storage: EnumStorage::Dialect("tosa.ext"),
    separator: None,
    new_in_24: &[15, 16, 17, 18, 19, 20, 21, 22],
    cases: &[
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
};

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
    let cases = fields.iter().filter_map(Attribute::as_array).flatten();
    let extensions = cases.filter_map(|case| EXTENSION.value_of(case));
    extensions.map(|value| EXTENSION.since(value)).max().unwrap_or_default()
}

pub(crate) static TARGET: ParametricDef = ParametricDef {
    name: "tosa.target_env",
    parse: parse_target,
    print: print_target,
    storage: None,
    since: target_since,
};

const FIELDS: &str = "`<` struct(params) `>`";

dialect_attribute! {
    pub(crate) Conv = "tosa.conv_quant" { parameters: (input_zp: I64, weight_zp: I64), format: FIELDS, }
    pub(crate) MatMul = "tosa.matmul_quant" { parameters: (a_zp: I64, b_zp: I64), format: FIELDS, }
    pub(crate) Pad = "tosa.pad_quant" { parameters: (input_zp: I64), format: FIELDS, }
    pub(crate) Unary = "tosa.unary_quant" { parameters: (input_zp: I64, output_zp: I64), format: FIELDS, }
}
