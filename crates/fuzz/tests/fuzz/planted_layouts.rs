//! Wrong accounts of how an op takes another layout. The fuzzer must catch each.

use foldir_fuzz::{Checker, Program, Size};
use foldir_ir::{Axes, Axiswise, Module, Op};
use foldir_passes::{Budget, ChooseLayouts};

/// An account has escaped if this many programs do not catch it.
const PROGRAMS: u64 = 200_000;

type Describe = fn(Op<'_>) -> Option<Axiswise>;

/// What `op` declares, as `change` leaves it if that is the op called `name`.
fn altered(op: Op<'_>, name: &str, change: fn(Axiswise) -> Axiswise) -> Option<Axiswise> {
    op.interface::<Axiswise>().map(|own| if op.name() == name { change(own) } else { own })
}

fn keeps_attributes(declared: Axiswise) -> Axiswise {
    Axiswise { adapt: |_, _, _, _| Some(()), ..declared }
}

fn ignores_axes(declared: Axiswise) -> Axiswise {
    Axiswise { along: Axes::new(), ..keeps_attributes(declared) }
}

fn allows_all(declared: Axiswise) -> Axiswise {
    Axiswise { allows: |_, _| true, ..declared }
}

/// Each with a seed that catches it. Once the generator changes, the search goes on from there, and
/// prints the seed to put here.
const PLANTED: &[(&str, Describe, u64)] = &[
    ("tosa.reverse", |op| altered(op, "tosa.reverse", ignores_axes), 257),
    ("tosa.slice", |op| altered(op, "tosa.slice", keeps_attributes), 10),
    ("tosa.pad", |op| altered(op, "tosa.pad", keeps_attributes), 779),
    ("tosa.tile", |op| altered(op, "tosa.tile", keeps_attributes), 593),
    ("tosa.argmax", |op| altered(op, "tosa.argmax", keeps_attributes), 5881),
    ("tosa.rescale", |op| altered(op, "tosa.rescale", allows_all), 14_941),
];

/// `text` in the layouts that `layouts` chooses. This is far quicker than a check.
fn laid_out(text: &str, layouts: ChooseLayouts) -> Option<String> {
    let mut module = Module::parse(text, &foldir::registry()).ok()?;
    layouts.improve(module.body_mut(), &mut Budget::Unlimited).then(|| module.to_string())
}

#[test]
fn each_wrong_layout_is_caught() {
    for &(name, describe, start) in PLANTED {
        let wrong = ChooseLayouts { describe };
        let is_caught = |seed| {
            let text = Program::generate(seed, Size::Small).to_string();
            (text.contains(name) && text.contains("tosa.transpose"))
                && laid_out(&text, wrong).is_some()
                && (Checker::with_layouts(wrong).check(&text))
                    .is_err_and(|finding| finding.check == "choose-layouts changes the meaning")
                && Checker::default().check(&text).is_ok()
        };
        let seed = (start..start + PROGRAMS).find(|&seed| is_caught(seed));
        println!("{name}: seed {}", seed.unwrap_or_else(|| panic!("{name} escaped")));
    }
}
