//! `--shape`: pins the dynamic extents of a function's arguments.

use std::fmt;
use std::str::FromStr;

use foldir_ir::func::Func;
use foldir_ir::{DYNAMIC, Diagnostic, Module, Op, Origin, Type, shapes_agree};
use foldir_passes::{Budget, Work};
use foldir_tosa::{SHAPE_INFERENCE, static_size_rules};

use crate::values::entry_function;

/// The extents of an argument, where `None` leaves one as it is. It is written `1x3x224x224`, with
/// `?` for `None`, and is empty for a scalar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentShape(pub Vec<Option<usize>>);

impl FromStr for ArgumentShape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let extent = |text: &str| if text == "?" { Ok(None) } else { text.parse().map(Some) };
        let extents = text.split('x').filter(|_| !text.is_empty()).map(extent);
        let extents = extents.collect::<Result<_, _>>();
        extents
            .map(Self)
            .map_err(|_| "it must be extents such as 1x3x224x224, or ? to leave one open")
    }
}

impl fmt::Display for ArgumentShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extent = |extent: &Option<usize>| extent.map_or("?".into(), |own| own.to_string());
        f.write_str(&Vec::from_iter(self.0.iter().map(extent)).join("x"))
    }
}

impl ArgumentShape {
    /// `ty` with these extents, if it can have them.
    fn applied_to(&self, ty: Type) -> Option<Type> {
        let extent = |own: &Option<usize>| own.map_or(Some(DYNAMIC), |own| own.try_into().ok());
        let given: Vec<i64> = self.0.iter().map(extent).collect::<Option<_>>()?;
        let declared = ty.shape().map(<[i64]>::to_vec).or(ty.is_tensor().then(|| given.clone()));
        let declared = declared.unwrap_or_default();
        let shape: Vec<i64> = declared.iter().zip(&given).map(|(&a, &b)| a.max(b)).collect();
        match shapes_agree(&declared, &given) {
            true if ty.is_tensor() => Some(ty.with_shape(&shape)),
            is_fitting => (is_fitting && shape == declared).then_some(ty),
        }
    }
}

/// Gives the arguments of the function called `entry` their `shapes`. Gives its name.
pub(crate) fn pin(
    module: &mut Module,
    entry: Option<&str>,
    shapes: &[ArgumentShape],
) -> Result<String, Diagnostic> {
    let found = entry_function(module, entry);
    let (name, function) = found.map_err(|why| Diagnostic::new(Origin::default(), why))?;
    let error = |message: String| Diagnostic::new(function.origin(), message);
    let (declared, shown) = (function.signature().0, name.escape_debug());
    if shapes.len() != declared.len() {
        let (needed, given) = (declared.len(), shapes.len());
        return Err(error(format!(
            "@{shown} needs one shape for each argument: {needed}, not {given}"
        )));
    }
    let pinned = declared.iter().zip(shapes).enumerate().map(|(index, (&ty, shape))| {
        let refusal =
            || format!("argument {index} of @{shown} is {ty}, and cannot have the shape '{shape}'");
        shape.applied_to(ty).ok_or_else(|| error(refusal()))
    });
    let (inputs, root) =
        (pinned.collect::<Result<Vec<_>, _>>()?, std::ptr::from_ref(module.body()));
    let is_entry = |op: Op| std::ptr::eq(op.body(), root) && is_called(op, &name);
    SHAPE_INFERENCE.set_arguments(module.body_mut(), |op| is_entry(op).then(|| inputs.clone()));
    match entry_function(module, Some(&name)) {
        Ok((_, function)) if function.signature().0 != inputs => Err(function.error(
            "cannot get another signature: it may be used as a value, or ends in an unknown op",
        )),
        _ => Ok(name),
    }
}

/// What `module` costs as it stands, on arguments of these `shapes`.
pub(crate) fn pinned_work(
    module: &Module,
    entry: Option<&str>,
    shapes: &[ArgumentShape],
) -> Option<Work> {
    let mut module = module.clone();
    pin(&mut module, entry, shapes).ok()?;
    module.body_mut().nested_mut().for_each(|body| _ = SHAPE_INFERENCE.infer_through_casts(body));
    Some(Work::of(module.body()))
}

pub(crate) fn is_called(op: Op<'_>, name: &str) -> bool {
    op.to::<Func>().is_some_and(|function| function.sym_name().to_string_lossy() == name)
}

/// Makes all shapes as static as they can be. Of public functions, those that `may_change` get
/// other results.
pub(crate) fn propagate(
    module: &mut Module,
    may_change: &dyn Fn(Op<'_>) -> bool,
    budget: &mut Budget,
) -> Result<(), Diagnostic> {
    let outcome =
        SHAPE_INFERENCE.propagate(module.body_mut(), static_size_rules(), may_change, budget);
    outcome.map_err(|error| error.prefixed("the shapes do not suit the model"))
}
