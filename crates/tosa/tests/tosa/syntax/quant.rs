//! The quant types.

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
        ("uniform<si8<-128:127>:f32, 0.5:0>", "uniform<i8:f32, 5.000000e-01>"),
        ("uniform<ui8<1:255>:f16, 2.0:-3>", "uniform<u8<1:255>:f16, 2.000000e+00:-3>"),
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
