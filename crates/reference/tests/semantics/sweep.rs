//! Runs one elementwise op on every combination of operands, in foldir and in the reference.
//! Operands with too many combinations take landmarks and a scatter of other values.

use std::fmt::Write;

use foldir_ir::Module;
use foldir_ir::numeric::{Element, Fault, FloatFormat, Int, Tensor};
use foldir_passes::Interpreter;
use foldir_reference::{Latitude, Scalar, Stop, Value, run_within};

use crate::samples;

/// Operands that have at most this many bits together take all their values.
const EXHAUSTIVE_BITS: u32 = 16;

/// At most about this many combinations are also run one at a time.
const SCALAR_SAMPLES: usize = 256;

/// An op, with the element types of its operands and results.
pub(crate) struct Sweep {
    name: String,
    operands: Vec<String>,
    results: Vec<String>,
    attributes: Vec<String>,
    /// Trailing operands, as the values and the types of constant tensors.
    constants: Vec<(String, String)>,
}

impl Sweep {
    pub(crate) fn new(name: &str, operands: &[&str], results: &[&str]) -> Self {
        let owned = |types: &[&str]| types.iter().map(|ty| ty.to_string()).collect();
        let (operands, results) = (owned(operands), owned(results));
        Self { name: name.into(), operands, results, attributes: vec![], constants: vec![] }
    }

    /// Adds attributes, unless the text is empty.
    pub(crate) fn with(mut self, attributes: &str) -> Self {
        self.attributes.extend((!attributes.is_empty()).then(|| attributes.into()));
        self
    }

    /// Adds an operand that is a tensor of one element.
    pub(crate) fn and(self, value: impl ToString, element: &str) -> Self {
        self.and_tensor(value, &format!("tensor<1x{element}>"))
    }

    pub(crate) fn and_tensor(mut self, values: impl ToString, ty: &str) -> Self {
        self.constants.push((values.to_string(), ty.into()));
        self
    }

    /// The op on whole tensors as `@tensors`, and on single numbers as `@scalars`.
    fn module(&self) -> Module {
        let scalar = if self.name.starts_with("tosa.") { "tensor<1x$>" } else { "$" };
        crate::parse(&(self.function("tensors", "tensor<?x$>") + &self.function("scalars", scalar)))
    }

    fn function(&self, name: &str, container: &str) -> String {
        let types = |elements: &[String]| -> Vec<_> {
            elements.iter().map(|element| container.replace('$', element)).collect()
        };
        let (mut inputs, outputs) = (types(&self.operands), types(&self.results).join(", "));
        let arguments: Vec<_> = (0..).zip(&inputs).map(|(i, ty)| format!("%x{i}: {ty}")).collect();
        let mut text = format!("func.func @{name}({}) -> ({outputs}) {{\n", arguments.join(", "));
        for (values, ty) in &self.constants {
            writeln!(text, "%x{} = arith.constant dense<{values}> : {ty}", inputs.len()).unwrap();
            inputs.push(ty.clone());
        }
        let names = |stem, count| (0..count).map(|i| format!("%{stem}{i}")).collect::<Vec<_>>();
        let (x, y) =
            (names("x", inputs.len()).join(", "), names("y", self.results.len()).join(", "));
        let (op, attributes, inputs) = (&self.name, self.attributes.join(", "), inputs.join(", "));
        writeln!(text, "{y} = \"{op}\"({x}) {{{attributes}}} : ({inputs}) -> ({outputs})").unwrap();
        text + &format!("return {y} : {outputs}\n}}\n")
    }

    /// Panics unless both sides agree on every combination: on the value, on poison and on
    /// undefined behaviour. Where the reference leaves a result unspecified, anything goes.
    pub(crate) fn check(self) {
        let module = self.module();
        let elements: Vec<_> = self.operands.iter().map(|ty| element(ty)).collect();
        let is_exhaustive = elements.iter().map(|x| x.width()).sum::<u32>() <= EXHAUSTIVE_BITS;
        let domain = |&element: &Element| match elements.len() {
            _ if is_exhaustive => (element, samples::all(element)),
            1 => (element, samples::some(element, 2048)),
            _ => (element, samples::some(element, 24)),
        };
        let domains: Vec<_> = elements.iter().map(domain).collect();
        let count: usize = domains.iter().map(|(_, values)| values.len()).product();
        let mut run =
            Run { sweep: &self, module: &module, foldir: Interpreter::new(&module), domains };

        let (mut defined, mut expected) = (Vec::new(), vec![Vec::new(); self.results.len()]);
        run.sort_out(&(0..count).collect::<Vec<_>>(), &mut defined, &mut expected);
        assert!(!defined.is_empty(), "{module}is never defined");
        run.compare("tensors", &defined, |result, nth| &expected[result][nth]);
        // Where the last operand is the same throughout, it is a splat, which has paths of its own.
        let (per_splat, mut start) = (count / run.domains[run.domains.len() - 1].1.len(), 0);
        if per_splat > 1 {
            for row in defined.chunk_by(|a, b| a / per_splat == b / per_splat) {
                run.compare("tensors", row, |result, nth| &expected[result][start + nth]);
                start += row.len();
            }
        }
        for nth in (0..defined.len()).step_by((defined.len() / SCALAR_SAMPLES) | 1) {
            run.compare("scalars", &defined[nth..=nth], |result, _| &expected[result][nth]);
        }
    }
}

fn element(ty: &str) -> Element {
    let width = || if ty == "index" { 64 } else { ty.rsplit('i').next().unwrap().parse().unwrap() };
    FloatFormat::from_name(ty).map_or_else(|| Element::Int(width()), Element::Float)
}

/// A combination of operands is one number: its digits pick one value from each operand's domain.
struct Run<'a> {
    sweep: &'a Sweep,
    module: &'a Module,
    foldir: Interpreter<'a>,
    domains: Vec<(Element, Vec<Int>)>,
}

impl Run<'_> {
    fn operands(&self, function: &str, combinations: &[usize]) -> Vec<Tensor> {
        let is_scalar = function == "scalars" && self.sweep.name.starts_with("arith.");
        let (shape, mut place) = (if is_scalar { vec![] } else { vec![combinations.len()] }, 1);
        let operand = |(element, domain): &(Element, Vec<Int>)| {
            let values = combinations.iter().map(|all| domain[all / place % domain.len()].clone());
            let tensor = Tensor::from_ints(*element, &shape, values).unwrap();
            place *= domain.len();
            tensor.splat_value().map_or(tensor, |bits| Tensor::splat(*element, &shape, bits))
        };
        self.domains.iter().map(operand).collect()
    }

    /// Collects the combinations for which the reference specifies results, and those results.
    /// One undefined element makes a whole op undefined, so those are narrowed down.
    fn sort_out(&mut self, all: &[usize], defined: &mut Vec<usize>, expected: &mut [Vec<Scalar>]) {
        let operands = self.operands("tensors", all);
        let values: Vec<_> = operands.iter().map(Value::from).collect();
        match run_within(u64::MAX, self.module, "tensors", &values) {
            Ok(results) => {
                for (nth, &combination) in all.iter().enumerate() {
                    if results[0].scalars()[nth].latitude() != Latitude::Any {
                        defined.push(combination);
                        for (expected, result) in expected.iter_mut().zip(&results) {
                            expected.push(result.scalars()[nth].clone());
                        }
                    }
                }
            }
            Err(Stop::Undefined(_)) if all.len() > 1 => {
                for part in all.chunks(if all.len() <= 256 { 1 } else { 256 }) {
                    self.sort_out(part, defined, expected);
                }
            }
            Err(Stop::Undefined(why)) => {
                let outcome = self.foldir.call("tensors", operands).map_err(|trap| trap.fault);
                let agrees = matches!(outcome, Err(Fault::Undefined(_)));
                assert!(agrees, "{}{values:?}\nis undefined ({why}), not {outcome:?}", self.module);
            }
            Err(stop) => panic!("{}{stop}", self.module),
        }
    }

    fn compare<'e>(
        &mut self,
        function: &str,
        combinations: &[usize],
        expected: impl Fn(usize, usize) -> &'e Scalar,
    ) {
        let results = self.foldir.call(function, self.operands(function, combinations));
        let results = results.unwrap_or_else(|trap| panic!("{}{trap}", self.module));
        assert_eq!(results.len(), self.sweep.results.len());
        for (result, tensor) in results.iter().enumerate() {
            assert_eq!(tensor.len(), combinations.len());
            for (nth, actual) in Value::from(tensor).scalars().iter().enumerate() {
                let expected = expected(result, nth);
                let is_poison = |scalar: &Scalar| scalar.latitude() == Latitude::Poison;
                assert!(
                    actual.refines(expected) && is_poison(actual) == is_poison(expected),
                    "{}@{function} of {:?} gives {actual:?}, not {expected:?}",
                    self.module,
                    self.operands(function, &combinations[nth..=nth])
                        .iter()
                        .map(Value::from)
                        .collect::<Vec<_>>()
                );
            }
        }
    }
}
