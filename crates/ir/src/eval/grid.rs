//! Running a region at every point of a grid, as `tensor.generate` does.

use foldir_numeric::{Code, Element, Fault, Grid, GridResults, Int, Limits, Register, Tensor};

use super::compile::Compiler;
use super::{Eval, Evaluated, Values};
use crate::{Block, Latitude, Region, STORED_INDEX_WIDTH, Shape, Value};

/// At fewer points than this, a region is interpreted sooner than it is compiled.
const FEW_POINTS: usize = 4;

/// From this many on, it is compiled even for a host that wants to see each op take its
/// [`Latitude`], if the op around them declares that for all.
const MANY_POINTS: usize = 1 << 10;

/// The work in finding out whether an element is needed.
const STEPS_PER_ELEMENT: u64 = 64;

/// What an argument of a region holds at each point of a [`Grid`].
#[derive(Clone)]
pub enum GridArgument {
    /// The point's coordinate along this dimension, as an `index`.
    Coordinate(usize),
    /// The element of this tensor, which may be any view that broadcasts to the grid.
    Element(Tensor),
    /// What the region yielded at the last point of the same reduction. At the first, it is the
    /// element of this tensor, which broadcasts to the results. A region that has such arguments
    /// yields one value for each, in order.
    Accumulator(Tensor),
}

/// A value of a region, and what it holds at each point.
type Binding<'a> = (Value<'a>, GridArgument);

impl Eval<'_> {
    /// A tensor for each value that `region`, which has one block, yields at the points of `grid`.
    /// An element whose coordinates `is_needed` rejects may have any value, and raises no fault.
    ///
    /// The region is compiled and run on threads. The points at which it meets poison or undefined
    /// behaviour are interpreted, and so are all if it does not compile.
    pub fn run_over(
        &mut self,
        region: Region<'_>,
        grid: Grid<'_>,
        arguments: &[GridArgument],
        is_needed: impl Fn(&[i64]) -> bool,
    ) -> Evaluated {
        let parameters = region.blocks().flat_map(Block::arguments);
        let bindings = Vec::from_iter(parameters.zip(arguments.iter().cloned()));
        self.run_binding(region, grid, &bindings, is_needed)
    }

    /// [`Self::run_over`], with what each argument holds, in order, and then each
    /// [loop counter](crate::Traits::LOOP_COUNTER).
    pub fn run_binding(
        &mut self,
        region: Region<'_>,
        grid: Grid<'_>,
        bindings: &[Binding<'_>],
        is_needed: impl Fn(&[i64]) -> bool,
    ) -> Evaluated {
        let (shape, context) = (grid.kept(), self.context);
        let yielded = region.terminator().into_iter().flat_map(|last| last.operands().types());
        let mut results =
            yielded.map(|ty| Ok(Tensor::zeros(self.element(ty)?, shape))).collect::<Evaluated>()?;
        let len = Tensor::zeros(Element::BOOL, shape).len();
        let mut compiled = self.compile_and_run(region, grid, bindings, len)?;
        let pending: Box<dyn Iterator<Item = usize>> = match &mut compiled {
            Some(compiled) => {
                results = std::mem::take(&mut compiled.values).into();
                Box::new(compiled.declined())
            }
            None if len > Limits::RUN.result_bytes => {
                return Err(Fault::limit("the elements that a region computes"));
            }
            None => Box::new(0..len),
        };
        for index in pending {
            self.charge(STEPS_PER_ELEMENT)?;
            let at = coordinates(index, shape);
            if !is_needed(&at) {
                continue;
            }
            let values = self.interpret_at(region, grid, bindings, &at);
            for (result, value) in
                results.iter_mut().zip(values.map_err(|fault| fault.at(index, shape))?)
            {
                *result = std::mem::take(result).insert(&value, &at, context)?;
            }
        }
        Ok(results)
    }

    fn compile_and_run(
        &mut self,
        region: Region<'_>,
        grid: Grid<'_>,
        bindings: &[Binding<'_>],
        len: usize,
    ) -> Result<Option<GridResults>, Fault> {
        let (context, mut code) = (self.context, Code::default());
        let fewest = match self.host.allows_compiling() {
            true => FEW_POINTS,
            false if self.op.def().implements::<Latitude>() => MANY_POINTS,
            false => return Ok(None),
        };
        if len.saturating_mul(grid.depth()) < fewest {
            return Ok(None);
        }
        let mut compiler = Compiler::new(self);
        let Some(results) = compiler.point(region, bindings, &mut code) else { return Ok(None) };
        compiler.program.run_over(&code, &results, grid, context).map(Some)
    }

    /// The elements of the results `at` some coordinates.
    fn interpret_at(
        &mut self,
        region: Region<'_>,
        grid: Grid<'_>,
        bindings: &[Binding<'_>],
        at: &[i64],
    ) -> Evaluated {
        let initial = bindings.iter().filter_map(|(_, argument)| match argument {
            GridArgument::Accumulator(tensor) => {
                Some(tensor.broadcast(grid.kept()).and_then(|all| all.extract(at)))
            }
            _ => None,
        });
        let mut yielded = initial.collect::<Evaluated>()?;
        for level in 0..grid.depth() {
            let mut point = coordinates(level, &grid.shape[..grid.reduced]);
            point.extend_from_slice(at);
            let mut accumulated = yielded.into_iter();
            let values = bindings.iter().map(|(_, argument)| match argument {
                GridArgument::Coordinate(dim) => {
                    let width = STORED_INDEX_WIDTH;
                    Ok(Tensor::scalar(Element::Int(width), Int::from_i64(width, point[*dim])))
                }
                GridArgument::Element(tensor) => tensor.broadcast(grid.shape)?.extract(&point),
                GridArgument::Accumulator(_) => {
                    accumulated.next().ok_or(Fault::undefined("the region yields too few values"))
                }
            });
            let mut arguments = Values::new();
            for ((bound, _), value) in bindings.iter().zip(values) {
                match bound.argument_of() {
                    Some(_) => arguments.push(value?),
                    None => self.host.define(bound.id(), value?),
                }
            }
            yielded = self.run(region, arguments)?;
        }
        Ok(yielded)
    }
}

impl Compiler<'_, '_> {
    /// Adds to `code` what `region` does at one point, and gives the registers with its results.
    fn point(
        &mut self,
        region: Region<'_>,
        bindings: &[Binding<'_>],
        code: &mut Code,
    ) -> Option<Vec<Register>> {
        let mut accumulators = Vec::new();
        for (bound, argument) in bindings {
            let register = match argument {
                GridArgument::Accumulator(initial) => {
                    accumulators.push(self.program.accumulator(initial.clone())?);
                    accumulators[accumulators.len() - 1]
                }
                _ if bound.is_unused() => continue,
                GridArgument::Coordinate(dim) => self.program.coordinate(*dim),
                GridArgument::Element(tensor) => self.program.element(tensor.clone())?,
            };
            self.registers.insert(bound.id(), register);
        }
        let yielded = self.region(region, &[], code)?;
        if accumulators.is_empty() {
            return Some(yielded);
        }
        self.program.assign(code, &accumulators, &yielded);
        Some(accumulators)
    }
}

/// The coordinates of the element at a row-major `index` into `shape`.
fn coordinates(mut index: usize, shape: &[usize]) -> Shape {
    let mut coordinates = Shape::from_elem(0, shape.len());
    for (coordinate, &extent) in coordinates.iter_mut().zip(shape).rev() {
        (index, *coordinate) = (index / extent, (index % extent) as i64);
    }
    coordinates
}
