//! Running a region at every point of a grid, as `tensor.generate` does.

use foldir_numeric::{Code, Element, Fault, Grid, GridResults, Int, Limits, Register, Tensor};

use super::compile::Compiler;
use super::{Eval, Evaluated, Values};
use crate::{Region, STORED_INDEX_WIDTH, Shape, Value};

/// At fewer points than this, a region is interpreted sooner than it is compiled.
const FEW_POINTS: usize = 4;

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
        let (shape, context) = (grid.kept(), self.context);
        let yielded = region.terminator().into_iter().flat_map(|last| last.operands().types());
        let mut results =
            yielded.map(|ty| Ok(Tensor::zeros(self.element(ty)?, shape))).collect::<Evaluated>()?;
        let len = Tensor::zeros(Element::BOOL, shape).len();
        let mut compiled = self.compile_and_run(region, grid, arguments, len)?;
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
            let values = self.interpret_at(region, grid, arguments, &at);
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
        arguments: &[GridArgument],
        len: usize,
    ) -> Result<Option<GridResults>, Fault> {
        let (context, mut code) = (self.context, Code::default());
        let compiler =
            Compiler::new(self).filter(|_| len.saturating_mul(grid.depth()) >= FEW_POINTS);
        let Some(mut compiler) = compiler else { return Ok(None) };
        let Some(results) = compiler.point(region, arguments, &mut code) else { return Ok(None) };
        compiler.program.run_over(&code, &results, grid, context).map(Some)
    }

    /// The elements of the results `at` some coordinates.
    fn interpret_at(
        &mut self,
        region: Region<'_>,
        grid: Grid<'_>,
        arguments: &[GridArgument],
        at: &[i64],
    ) -> Evaluated {
        let initial = arguments.iter().filter_map(|argument| match argument {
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
            let values = arguments.iter().map(|argument| match argument {
                GridArgument::Coordinate(dim) => {
                    let width = STORED_INDEX_WIDTH;
                    Ok(Tensor::scalar(Element::Int(width), Int::from_i64(width, point[*dim])))
                }
                GridArgument::Element(tensor) => tensor.broadcast(grid.shape)?.extract(&point),
                GridArgument::Accumulator(_) => {
                    accumulated.next().ok_or(Fault::undefined("the region yields too few values"))
                }
            });
            yielded = self.run(region, values.collect::<Result<Values, _>>()?)?;
        }
        Ok(yielded)
    }
}

impl Compiler<'_, '_> {
    /// Adds to `code` what `region` does at one point, and gives the registers with its results.
    fn point(
        &mut self,
        region: Region<'_>,
        arguments: &[GridArgument],
        code: &mut Code,
    ) -> Option<Vec<Register>> {
        let (mut registers, mut accumulators) = (Vec::new(), Vec::new());
        for (is_unused, argument) in
            region.entry()?.arguments().map(Value::is_unused).zip(arguments)
        {
            registers.push(match argument {
                GridArgument::Accumulator(initial) => {
                    accumulators.push(self.program.accumulator(initial.clone())?);
                    accumulators.last().copied()
                }
                _ if is_unused => None,
                GridArgument::Coordinate(dim) => Some(self.program.coordinate(*dim)),
                GridArgument::Element(tensor) => Some(self.program.element(tensor.clone())?),
            });
        }
        let yielded = self.region(region, registers, code)?;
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
