//! Writing the quant types.

use foldir_ir::{Printer, Type};
use foldir_numeric::{FloatFormat, Int};

use super::{Any, Calibrated, Quantile, Uniform, whole_range};

/// `<i8<-127:127>:f32`
fn print_types(storage: Type, range: &[i64], expressed: Option<Type>, printer: &mut Printer<'_>) {
    let Some((range, mark)) = range.split_first_chunk() else { return };
    if storage.is_unsigned() && mark.is_empty() {
        printer.list("<u", "", storage.width(), Printer::integer);
    } else {
        printer.list("<", "", [storage], Printer::ty);
    }
    if *range != whole_range(storage) {
        printer.list("<", ">", [range], print_pair);
    }
    if let Some(expressed) = expressed {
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

pub(super) fn print_any(own: Any<'_>, printer: &mut Printer<'_>) {
    print_types(own.stored(), own.range(), own.expressed(), printer);
    printer.text(">");
}

pub(super) fn print_quantile(own: Quantile<'_>, printer: &mut Printer<'_>) {
    printer.list("<", ":", [own.stored()], Printer::ty);
    printer.ty(own.number());
    for (index, &entry) in own.table().iter().enumerate() {
        printer.text(if index == 0 { ", {" } else { "," });
        print_real(printer, entry, FloatFormat::F64);
    }
    printer.text("}");
    if let Some(range) = own.range() {
        printer.list(", <", ">", range.as_chunks().0, print_pair);
    }
    printer.text(">");
}

pub(super) fn print_calibrated(own: Calibrated<'_>, printer: &mut Printer<'_>) {
    printer.text("<");
    printer.ty(own.expressed());
    for (before, &bound) in ["<", ":"].into_iter().zip(own.bounds()) {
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

pub(super) fn print_uniform(own: Uniform<'_>, printer: &mut Printer<'_>) {
    let (expressed, scales) = (own.expressed(), own.scales().as_chunks().0);
    print_types(own.stored(), own.range(), Some(expressed), printer);
    let mut style = ScaleStyle { format: FloatFormat::F64, separator: "," };
    let shape = match (own.axes(), own.shape()) {
        (Some(axis), None) => {
            printer.list(":", "", axis.iter().copied(), Printer::integer);
            &[scales.len() as i64][..]
        }
        (Some(blocks), Some(shape)) => {
            printer.list(":{", "}", blocks.as_chunks().0, print_pair);
            style = ScaleStyle {
                format: expressed.float_format().unwrap_or(style.format),
                separator: ", ",
            };
            shape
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
