//! Random chains of tensor ops that are defined for their inputs, and hide or show their extents.

use std::fmt::Write;

use foldir_numeric::Tensor;
use foldir_testing::join;

use crate::support::{index, iota, literal};

/// A tensor of `i32`, with its shape at run time and the extents that its type shows.
#[derive(Clone)]
struct Known {
    name: String,
    shape: Vec<usize>,
    shown: Vec<bool>,
}

impl Known {
    fn ty(&self) -> String {
        let extent =
            |(n, &shown): (&usize, &bool)| if shown { format!("{n}x") } else { "?x".into() };
        format!("tensor<{}i32>", self.shape.iter().zip(&self.shown).map(extent).collect::<String>())
    }

    fn hidden(&self) -> Vec<usize> {
        self.shape.iter().zip(&self.shown).filter(|(_, shown)| !**shown).map(|(&n, _)| n).collect()
    }

    fn coordinates(&self) -> String {
        join((0..self.shape.len()).map(|dim| format!("%i{dim}: index")))
    }
}

/// A window as its op spells it, with the shape of the part and the extents that it shows.
type Window = (String, Vec<usize>, Vec<bool>);

/// Builds `@main` from a tape of choices. A tape that has run out chooses 0.
#[derive(Default)]
pub(crate) struct Program {
    tape: Vec<usize>,
    parameters: Vec<String>,
    arguments: Vec<Tensor>,
    body: String,
    names: usize,
    scalars: Vec<(String, &'static str)>,
    last_window: Option<(Vec<usize>, Window)>,
}

impl Program {
    /// The text of a function, and arguments for it.
    pub(crate) fn generate(tape: Vec<usize>) -> (String, Vec<Tensor>) {
        let mut this = Self { tape, ..Self::default() };
        let shape: Vec<usize> =
            (0..this.pick(4)).map(|_| [2, 1, 4, 3, 6, 1, 0][this.pick(7)]).collect();
        let shown = this.mask(&shape);
        let mut tensor = this.leaf(shape, shown);
        for _ in 0..2 + this.pick(4) {
            tensor = this.step(&tensor);
        }
        this.query(&tensor);
        let results = this.scalars.iter().map(|(name, ty)| (name.clone(), ty.to_string()));
        let (names, types): (Vec<_>, Vec<_>) =
            results.chain([(tensor.name.clone(), tensor.ty())]).unzip();
        let (parameters, names, types) = (join(&this.parameters), join(names), join(types));
        let text = format!(
            "func.func @main({parameters}) -> ({types}) {{
  %fill = arith.constant -1 : i32\n{}  return {names} : {types}\n}}",
            this.body
        );
        (text, this.arguments)
    }

    fn pick(&mut self, choices: usize) -> usize {
        self.tape.pop().unwrap_or(0) % choices
    }

    fn mask(&mut self, shape: &[usize]) -> Vec<bool> {
        let style = self.pick(3);
        shape.iter().map(|_| style == 0 || self.pick(2) == 0).collect()
    }

    fn define(&mut self, op: impl std::fmt::Display) -> String {
        self.names += 1;
        writeln!(self.body, "  %v{} = {op}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    /// Adds `op`, which lacks only its result type.
    fn tensor(&mut self, op: &str, shape: Vec<usize>, shown: Vec<bool>) -> Known {
        let result = Known { name: String::new(), shape, shown };
        Known { name: self.define(format_args!("{op} {}", result.ty())), ..result }
    }

    fn argument(&mut self, ty: &str, value: Tensor) -> String {
        let name = format!("%arg{}", self.arguments.len());
        self.parameters.push(format!("{name}: {ty}"));
        self.arguments.push(value);
        name
    }

    fn operand(&mut self, value: usize) -> String {
        match self.pick(2) {
            0 => self.define(format_args!("arith.constant {value} : index")),
            _ => self.argument("index", index(value)),
        }
    }

    fn operands(&mut self, values: &[usize]) -> String {
        join(values.iter().map(|&value| self.operand(value)))
    }

    fn list(&mut self, values: &[usize], shown: &[bool]) -> String {
        let entry =
            |(&n, &shown): (&usize, &bool)| if shown { n.to_string() } else { self.operand(n) };
        format!("[{}]", join(values.iter().zip(shown).map(entry)))
    }

    fn any_list(&mut self, values: &[usize]) -> (String, Vec<bool>) {
        let shown = self.mask(values);
        (self.list(values, &shown), shown)
    }

    fn cast(&mut self, from: &Known, shown: Vec<bool>) -> Known {
        let op = format!("tensor.cast {} : {} to", from.name, from.ty());
        self.tensor(&op, from.shape.clone(), shown)
    }

    /// A new tensor of the given type.
    fn leaf(&mut self, shape: Vec<usize>, shown: Vec<bool>) -> Known {
        let mut leaf = Known { name: String::new(), shape: shape.clone(), shown: shown.clone() };
        let (first, all) = (100 * self.names, vec![true; shape.len()]);
        let count: usize = shape.iter().product();
        let made = match self.pick(10) {
            0 => self.tensor(&format!("arith.constant {} :", literal(&shape, first)), shape, all),
            1 => {
                let sizes = self.operands(&leaf.hidden());
                let op = format!("tensor.splat %fill[{sizes}] :").replace("[]", "");
                self.tensor(&op, shape, shown.clone())
            }
            2 if count <= 8 => {
                let elements = join((0..count).map(|n| self.argument("i32", iota(&[], first + n))));
                self.tensor(&format!("tensor.from_elements {elements} :"), shape, all)
            }
            3 if !shape.is_empty() => {
                let (sizes, region) = (self.operands(&leaf.hidden()), self.region(&leaf, false));
                self.tensor(&format!("tensor.generate {sizes} {region} :"), shape, shown.clone())
            }
            4 => {
                let sizes = self.operands(&leaf.hidden());
                self.tensor(&format!("tensor.empty({sizes}) :"), shape, shown.clone())
            }
            style => {
                leaf.shown = if style < 7 { self.mask(&shape) } else { shown.clone() };
                Known { name: self.argument(&leaf.ty(), iota(&shape, first)), ..leaf }
            }
        };
        if made.shown == shown { made } else { self.cast(&made, shown) }
    }

    fn region(&mut self, result: &Known, is_uniform: bool) -> String {
        let code = match is_uniform {
            true => "tensor.yield %fill : i32",
            false => "%x = arith.index_cast %i0 : index to i32  tensor.yield %x : i32",
        };
        format!("{{ ^bb0({}): {code} }}", result.coordinates())
    }

    fn step(&mut self, from: &Known) -> Known {
        if self.pick(4) == 0 {
            self.query(from);
        }
        let (has_dims, has_elements) = (!from.shape.is_empty(), !from.shape.contains(&0));
        match self.pick(16) {
            0 | 1 if has_elements => self.extract_slice(from),
            2 | 3 if has_elements => self.insert_slice(from),
            4 | 5 if (1..=3).contains(&from.shape.len()) => self.pad(from),
            6..=8 if from.shape.len() <= 4 => self.expand(from),
            9..=11 if has_dims => self.collapse(from),
            12 if has_dims => self.concat(from),
            13 => self.reshape(from),
            14 if has_elements => {
                let op = format!("tensor.insert %fill into {}[{}] :", from.name, self.point(from));
                self.tensor(&op, from.shape.clone(), from.shown.clone())
            }
            _ => {
                let shown = self.mask(&from.shape);
                self.cast(from, shown)
            }
        }
    }

    fn point(&mut self, within: &Known) -> String {
        let point: Vec<usize> = within.shape.iter().map(|&n| self.pick(n.min(2))).collect();
        self.operands(&point)
    }

    fn dim(&mut self, of: &Known, dim: usize) -> String {
        let dim = self.operand(dim);
        self.define(format_args!("tensor.dim {}, {dim} : {}", of.name, of.ty()))
    }

    fn query(&mut self, of: &Known) {
        let scalar = if self.pick(2) == 0 && !of.shape.is_empty() {
            let dim = self.pick(of.shape.len());
            (self.dim(of, dim), "index")
        } else if !of.shape.contains(&0) {
            let point = self.point(of);
            (self.define(format_args!("tensor.extract {}[{point}] : {}", of.name, of.ty())), "i32")
        } else {
            return;
        };
        self.scalars.push(scalar);
    }

    fn window(&mut self, whole: &Known) -> Window {
        if let Some((shape, window)) = self.last_window.clone()
            && shape == whole.shape
            && self.pick(3) > 0
        {
            return window;
        }
        let (mut offsets, mut sizes, mut strides) = (Vec::new(), Vec::new(), Vec::new());
        for &extent in &whole.shape {
            let is_whole = self.pick(2) == 0;
            let (offset, stride) =
                if is_whole { (0, 1) } else { (self.pick(extent), 1 + self.pick(2)) };
            let most = (extent - offset).div_ceil(stride);
            sizes.push(if is_whole { most } else { most - self.pick(most + 1) / 2 });
            offsets.push(offset);
            strides.push(stride);
        }
        let [offsets, (listed, shown), strides] =
            [&offsets, &sizes, &strides].map(|list| self.any_list(list));
        let kept =
            sizes.into_iter().zip(shown).filter(|&dim| dim != (1, true) || self.pick(2) == 0);
        let (shape, shown) = kept.unzip();
        let window = (format!("{} {listed} {}", offsets.0, strides.0), shape, shown);
        self.last_window = Some((whole.shape.clone(), window.clone()));
        window
    }

    fn extract_slice(&mut self, from: &Known) -> Known {
        let (window, shape, shown) = self.window(from);
        let op = format!("tensor.extract_slice {}{window} : {} to", from.name, from.ty());
        self.tensor(&op, shape, shown)
    }

    fn insert_slice(&mut self, dest: &Known) -> Known {
        let (window, shape, shown) = self.window(dest);
        let part = if self.pick(4) == 0 {
            let op = format!("tensor.extract_slice {}{window} : {} to", dest.name, dest.ty());
            self.tensor(&op, shape, shown)
        } else {
            self.leaf(shape, shown)
        };
        let (name, ty) = (&part.name, part.ty());
        let op = format!("tensor.insert_slice {name} into {}{window} : {ty} into", dest.name);
        self.tensor(&op, dest.shape.clone(), dest.shown.clone())
    }

    fn pad(&mut self, from: &Known) -> Known {
        let mut amounts = || from.shape.iter().map(|_| self.pick(4).saturating_sub(1)).collect();
        let (low, high): (Vec<usize>, Vec<usize>) = (amounts(), amounts());
        let (before, after) = (self.any_list(&low), self.any_list(&high));
        let dims = 0..from.shape.len();
        let shape = dims.clone().map(|dim| from.shape[dim] + low[dim] + high[dim]).collect();
        let is_implied = |dim: usize| from.shown[dim] && before.1[dim] && after.1[dim];
        let shown = dims.map(|dim| is_implied(dim) || self.pick(4) == 0).collect();
        let is_uniform = self.pick(4) > 0;
        let (region, name, ty) = (self.region(from, is_uniform), &from.name, from.ty());
        let op = format!("tensor.pad {name} low{} high{} {region} : {ty} to", before.0, after.0);
        self.tensor(&op, shape, shown)
    }

    fn concat(&mut self, first: &Known) -> Known {
        let (axis, mut shape) = (self.pick(first.shape.len()), first.shape.clone());
        shape[axis] = self.pick(3);
        let shown = self.mask(&shape);
        let second = self.leaf(shape.clone(), shown);
        shape[axis] += first.shape[axis];
        let (a, b, types) = (&first.name, &second.name, join([first.ty(), second.ty()]));
        let shown = self.mask(&shape);
        self.tensor(&format!("tensor.concat dim({axis}) {a}, {b} : ({types}) ->"), shape, shown)
    }

    fn factors(&mut self, mut extent: usize) -> Vec<usize> {
        let mut factors = Vec::new();
        for _ in 0..self.pick(3) {
            let factor = 1 + self.pick(3);
            if extent.is_multiple_of(factor) {
                factors.push(factor);
                extent /= factor;
            }
        }
        factors.insert(self.pick(factors.len() + 1), extent);
        factors
    }

    fn expand(&mut self, from: &Known) -> Known {
        let (mut shape, mut shown, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (&extent, &is_shown) in from.shape.iter().zip(&from.shown) {
            let factors = self.factors(extent);
            let hidden = self.pick(factors.len());
            shown.extend((0..factors.len()).map(|n| is_shown || (n != hidden && self.pick(3) > 0)));
            groups.push(format!("[{}]", join(shape.len()..shown.len())));
            shape.extend(factors);
        }
        let (sizes, groups, name, ty) =
            (self.list(&shape, &shown), join(groups), &from.name, from.ty());
        let op = format!("tensor.expand_shape {name} [{groups}] output_shape {sizes} : {ty} into");
        self.tensor(&op, shape, shown)
    }

    fn collapse(&mut self, from: &Known) -> Known {
        let (mut shape, mut shown, mut groups, mut start) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while start < from.shape.len() {
            let end = from.shape.len().min(start + 1 + self.pick(3));
            shape.push(from.shape[start..end].iter().product());
            shown.push(!from.shown[start..end].contains(&false));
            groups.push(format!("[{}]", join(start..end)));
            start = end;
        }
        let op =
            format!("tensor.collapse_shape {} [{}] : {} into", from.name, join(groups), from.ty());
        self.tensor(&op, shape, shown)
    }

    /// A reshape to the same extents, perhaps in another order.
    fn reshape(&mut self, from: &Known) -> Known {
        let mut dims: Vec<usize> = (0..from.shape.len()).collect();
        dims.rotate_left(self.pick(2).min(from.shape.len()));
        let extents = join(dims.iter().map(|&dim| match self.pick(3) {
            0 => self.operand(from.shape[dim]),
            _ => self.dim(from, dim),
        }));
        let list = format!("tensor<{}xindex>", dims.len());
        let extents = self.define(format_args!("tensor.from_elements {extents} : {list}"));
        let op = format!("tensor.reshape {}({extents}) : ({}, {list}) ->", from.name, from.ty());
        self.tensor(&op, dims.iter().map(|&dim| from.shape[dim]).collect(), from.shown.clone())
    }
}
