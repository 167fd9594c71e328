//! Makes a module from code.

use std::marker::PhantomData;

use crate::builtin::ModuleOp;
use crate::func::{Func, Return};
use crate::module::contents::Content;
use crate::{
    Attribute, BlockId, Body, Diagnostic, Module, NewOp, Origin, Place, RegionId, Traits, Type,
    ValueId, Verified, ensure,
};

/// Ties handles to the one builder that made them.
type Brand<'b> = PhantomData<fn(&'b ()) -> &'b ()>;

/// A value that a [`Builder`] has made. It cannot leave the function that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Handle<'b> {
    id: ValueId,
    ty: Type,
    brand: Brand<'b>,
}

impl Handle<'_> {
    /// The value's type.
    pub fn ty(self) -> Type {
        self.ty
    }
}

impl From<Handle<'_>> for ValueId {
    fn from(handle: Handle<'_>) -> Self {
        handle.id
    }
}

/// Appends ops to a module or function. Mistakes are reported by [`Module::build`].
pub struct Builder<'b> {
    body: Body,
    region: RegionId,
    block: BlockId,
    mistake: Option<String>,
    brand: Brand<'b>,
}

impl Module {
    /// The module that `fill` makes, once it has been verified.
    ///
    /// ```
    /// use foldir_ir::{Module, Type};
    ///
    /// let module = Module::build(|module| {
    ///     module.function("swap", &[Type::I32, Type::F32], |_, inputs| vec![inputs[1], inputs[0]]);
    /// })?;
    /// assert!(module.to_string().contains("return %arg1, %arg0 : f32, i32"));
    /// # Ok::<(), foldir_ir::Diagnostic>(())
    /// ```
    pub fn build(fill: impl for<'b> FnOnce(&mut Builder<'b>)) -> Result<Self, Diagnostic> {
        let mut builder = Builder::new(Body::new(ModuleOp::DEF));
        fill(&mut builder);
        if let Some(mistake) = builder.mistake {
            return Err(Diagnostic::new(Origin::default(), mistake));
        }
        let module = Self::assemble(builder.body, builder.region, None, Vec::new());
        module.body().check_contents(check_well_formed)?;
        module.verify().map(|()| module)
    }
}

/// Refuses what code can make but no reader does, and the verifier therefore never looks for.
fn check_well_formed(content: Content<'_>) -> Verified {
    let (ty, bits) = match content {
        Content::Type(ty) => {
            return ty.kind().check().map_err(|rule| format!("uses {ty}, but {rule}"));
        }
        Content::Attribute(Attribute::Int(ty, bits)) => {
            ensure!(ty.is_int() || *ty == Type::INDEX, "has an integer attribute of type {ty}");
            (ty, bits.width())
        }
        Content::Attribute(Attribute::Float(ty, bits)) => {
            ensure!(ty.is_float(), "has a float attribute of type {ty}");
            (ty, bits.width())
        }
        Content::Attribute(_) => return Ok(()),
    };
    ensure!(bits == ty.width().unwrap_or(64), "has an attribute of type {ty} with {bits} bits");
    Ok(())
}

impl<'b> Builder<'b> {
    fn new(mut body: Body) -> Self {
        let region = body.add_region();
        let block = body.append_block(region);
        Self { body, region, block, mistake: None, brand: PhantomData }
    }

    fn handle(&self, id: ValueId) -> Handle<'b> {
        Handle { id, ty: self.body.value(id).ty(), brand: PhantomData }
    }

    fn add_arguments(&mut self, block: BlockId, types: &[Type]) -> Vec<Handle<'b>> {
        let mut add = |&ty: &Type| {
            let id = self.body.add_argument(block, ty, Origin::default());
            self.handle(id)
        };
        types.iter().map(&mut add).collect()
    }

    /// Appends a public function. `code` gets its arguments, and gives the values that it returns.
    pub fn function(
        &mut self,
        name: &str,
        inputs: &[Type],
        code: impl for<'f> FnOnce(&mut Builder<'f>, &[Handle<'f>]) -> Vec<Handle<'f>>,
    ) {
        let mut inner = Builder::new(Body::new(Func::DEF));
        let arguments = inner.add_arguments(inner.block, inputs);
        let results = code(&mut inner, &arguments);
        let ty = Type::function(inputs, &Vec::from_iter(results.iter().map(|result| result.ty)));
        inner.add_all(Return::new(results));
        self.mistake = self.mistake.take().or(inner.mistake);
        let mut function = Func::new(&name.into(), ty, None, None, None, false, None);
        *function.isolated_body() = inner.body;
        self.body.insert(Place::End(self.block), function.with_region(inner.region));
    }

    /// Appends an op, and gives its first result.
    pub fn add(&mut self, op: NewOp) -> Handle<'b> {
        let name = op.def.name;
        self.add_all(op).first().copied().unwrap_or_else(|| {
            self.mistake.get_or_insert_with(|| format!("'{name}' has no result to use"));
            let id = self.body.add_pending_value(Type::NONE);
            self.handle(id)
        })
    }

    /// Appends an op, and gives all its results.
    pub fn add_all(&mut self, mut op: NewOp) -> Vec<Handle<'b>> {
        if op.def.traits.intersects(Traits::ISOLATED) || !self.body.has_parts_of(&op) {
            let name = op.def.name;
            self.mistake.get_or_insert_with(|| format!("'{name}' has parts of another function"));
            let result_types = op.result_types;
            op = NewOp::new(Return::DEF);
            op.result_types = result_types;
        }
        self.body.reserve_implied_region(&mut op);
        let op = self.body.insert(Place::End(self.block), op);
        if let Err(why) = self.body.build_implied_region(op) {
            let name = self.body.op(op).name();
            self.mistake.get_or_insert_with(|| format!("'{name}' {why}"));
        }
        self.body.op(op).results().map(|result| self.handle(result.id())).collect()
    }

    /// A region for [`NewOp::with_region`]. `fill` gets its arguments, and appends its ops.
    pub fn region(
        &mut self,
        inputs: &[Type],
        fill: impl FnOnce(&mut Self, &[Handle<'b>]),
    ) -> RegionId {
        let (outer, region) = (self.block, self.body.add_region());
        self.block = self.body.append_block(region);
        let arguments = self.add_arguments(self.block, inputs);
        fill(self, &arguments);
        self.block = outer;
        region
    }

    /// Another block in the current region, for [`NewOp::with_successor`], and its arguments.
    pub fn block(&mut self, inputs: &[Type]) -> (BlockId, Vec<Handle<'b>>) {
        let block = self.body.append_block(self.body.block(self.block).region().id());
        (block, self.add_arguments(block, inputs))
    }

    /// Appends ops to `block` from now on.
    pub fn continue_in(&mut self, block: BlockId) {
        if block.index() < self.body.block_id_bound() {
            self.block = block;
        } else {
            self.mistake.get_or_insert_with(|| "a block of another function is used".into());
        }
    }
}
