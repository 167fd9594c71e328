//! The quant types.

use foldir_ir::Version;
use foldir_testing::try_parse;

fn printed(ty: &str) -> Result<String, String> {
    let text = try_parse(&format!("func.func private @f(!quant.{ty})"))
        .map_err(|error| error.to_string())?;
    let text = text.to_string();
    Ok(text[text.find("!quant.").unwrap() + 7..text.rfind(')').unwrap()].to_owned())
}

#[test]
fn types_are_printed_in_one_spelling() {
    for (written, expected) in [
        ("uniform<si8<-128:127>:f32, 0.5:0>", "uniform<si8:f32, 5.000000e-01>"),
        ("uniform<u8<0:255>:f32, 0.5>", "uniform<u8:f32, 5.000000e-01>"),
        ("uniform<f8E4M3FN<-448:448>:f32, 0.5>", "uniform<f8E4M3FN:f32, 5.000000e-01>"),
        ("any<f4E2M1FN<-5:6>>", "any<f4E2M1FN<-5:6>>"),
        (
            "any<!quant.quantile<ui1:f32, {0.5,2.0}>>",
            "any<!quant.quantile<ui1:f32, {5.000000e-01,2.000000e+00}>>",
        ),
        (
            "quantile<i2:f16, {0.5, 2.0}, <0:1>>",
            "quantile<i2:f16, {5.000000e-01,2.000000e+00}, <0:1>>",
        ),
        ("uniform<ui8<1:255>:f16, 2.0:-3>", "uniform<ui8<1:255>:f16, 2.000000e+00:-3>"),
        ("uniform<i4:f32:1, {1.0, 2.0:3}>", "uniform<i4:f32:1, {1.000000e+00,2.000000e+00:3}>"),
        (
            "uniform<u8:f16:{0:1,1:2}, {{0.1},{2.0:200}}>",
            "uniform<u8:f16:{0:1, 1:2}, {{9.997550e-02}, {2.000000e+00:-56}}>",
        ),
        ("any<u16>", "any<u16>"),
        ("any<i8<0:7>:bf16>", "any<i8<0:7>:bf16>"),
        ("calibrated<f32<-0.5:1.5>>", "calibrated<f32<-5.000000e-01:1.500000e+00>>"),
    ] {
        assert_eq!(printed(written).as_deref(), Ok(expected));
        assert_eq!(printed(expected).as_deref(), Ok(expected));
    }
}

#[test]
fn ill_formed_types_are_refused() {
    let deep = format!("uniform<i8:f32:0, {}", "{".repeat(100_000));
    for (ty, why) in [
        ("uniform<i33:f32, 1.0>", "1 to 32-bit"),
        ("quantile<i2:f16, {0.5, 2.0}>", "needs 4 numbers"),
        ("uniform<f16:f32, 1.0>", "f8E5M2 or"),
        ("uniform<f8E4M3FN<-449:448>:f32, 1.0>", "no range of f8E4M3FN"),
        ("uniform<u8<0:256>:f32, 1.0>", "no range of ui8"),
        ("uniform<i8:i32, 1.0>", "expresses a float"),
        ("uniform<i8:f16, 1.0e-9>", "a positive f16"),
        ("uniform<i8:f32:-1, {1.0}>", "cannot be negative"),
        ("uniform<i8:f32:{0:0}, {1.0}>", "must be positive"),
        ("uniform<i8:f32:{}, {{1.0, 2.0}, {1.0}}>", "unlike the first"),
        ("calibrated<f32<1.0:1.0>>", "must rise"),
        (&deep, "nested too deeply"),
    ] {
        assert!(printed(ty).is_err_and(|error| error.contains(why)), "{ty:.50}");
    }
}

#[test]
fn a_constant_is_given_in_the_storage_type() {
    let constant = |values: &str, storage: &str| {
        try_parse(&format!(
            r#""tosa.const"() <{{values = dense<{values}>}}> : () -> tensor<2x!quant.uniform<{storage}:f32, 0.5>>"#
        ))
    };
    for storage in ["i8", "si8", "ui8"] {
        assert!(constant(&format!("1> : tensor<2x{storage}"), storage).is_ok());
    }
    assert!(constant("1> : tensor<2xui8", "u8").is_ok());
    assert!(constant("1> : tensor<2xi8", "si8").is_err());
    let mut floats = constant("1.0> : tensor<2xf8E5M2", "f8E5M2").unwrap();
    assert_eq!(floats.version(), Version::Llvm24);
    assert!(floats.convert(Version::Llvm22).is_err());
}
