//! Writing the quant types.

use foldir_ir::{Attribute, Printer, Type};
use foldir_numeric::{FloatFormat, Int};

use super::{first_type, whole_range};

fn words_of(attribute: &Attribute) -> &[i64] {
    attribute.as_dense_array(Type::I64).unwrap_or_default()
}

/// `<i8<-127:127>:f32`
pub(super) fn print_types(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let (Some(storage), [_, range, rest @ ..]) = (first_type(parameters), parameters) else {
        return;
    };
    let Some((range, mark)) = words_of(range).split_first_chunk() else { return };
    if storage.is_unsigned() && mark.is_empty() {
        printer.list("<u", "", storage.width(), Printer::integer);
    } else {
        printer.list("<", "", [storage], Printer::ty);
    }
    if *range != whole_range(storage) {
        printer.list("<", ">", [range], print_pair);
    }
    if let Some(expressed) = first_type(rest) {
        printer.text(":");
        printer.ty(expressed);
    }
}

fn print_pair(printer: &mut Printer<'_>, &[first, second]: &[i64; 2]) {
    printer.integer(first);
    printer.text(":");
    printer.integer(second);
}

/// Writes the `f64` that has these bits as a number of `format`.
fn print_real(printer: &mut Printer<'_>, bits: i64, format: FloatFormat) {
    let number = format.from_f64(f64::from_bits(bits as u64));
    printer.scalar(Type::float(format), &number.unwrap_or_else(|| Int::zero(format.width())));
}

pub(super) fn print_calibrated(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let [Attribute::Type(expressed), bounds] = parameters else { return };
    printer.text("<");
    printer.ty(*expressed);
    for (before, &bound) in ["<", ":"].into_iter().zip(words_of(bounds)) {
        printer.text(before);
        print_real(printer, bound, FloatFormat::F64);
    }
    printer.text(">>");
}

#[derive(Clone, Copy)]
struct ScaleStyle {
    format: FloatFormat,
    separator: &'static str,
}

pub(super) fn print_uniform(parameters: &[Attribute], printer: &mut Printer<'_>) {
    let [_, _, Attribute::Type(expressed), scales, grouping @ ..] = parameters else { return };
    let scales = words_of(scales).as_chunks().0;
    print_types(parameters, printer);
    let mut style = ScaleStyle { format: FloatFormat::F64, separator: "," };
    let shape = match grouping {
        [axis] => {
            printer.list(":", "", words_of(axis).iter().copied(), Printer::integer);
            &[scales.len() as i64][..]
        }
        [blocks, shape] => {
            printer.list(":{", "}", words_of(blocks).as_chunks().0, print_pair);
            style = ScaleStyle {
                format: expressed.float_format().unwrap_or(style.format),
                separator: ", ",
            };
            words_of(shape)
        }
        _ => &[],
    };
    printer.text(", ");
    print_scales(printer, scales, shape, style);
    printer.text(">");
}

fn print_scales(printer: &mut Printer<'_>, scales: &[[i64; 2]], shape: &[i64], style: ScaleStyle) {
    if let [rows, inner @ ..] = shape {
        for (index, row) in scales.chunks(scales.len() / *rows as usize).enumerate() {
            printer.text(if index == 0 { "{" } else { style.separator });
            print_scales(printer, row, inner, style);
        }
        printer.text("}");
    } else if let &[[scale, zero_point]] = scales {
        print_real(printer, scale, style.format);
        if zero_point != 0 {
            printer.text(":");
            printer.integer(zero_point);
        }
    }
}
