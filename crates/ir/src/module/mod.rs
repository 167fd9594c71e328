//! A whole file's worth of IR.

mod builder;
pub(crate) mod contents;
mod version;

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use foldir_numeric::Blob;

pub use self::builder::{Builder, Handle};
pub use self::version::Version;
use crate::builtin::ModuleOp;
use crate::verify::verify_body;
use crate::{
    Body, Diagnostic, Location, LocationKind, NewOp, Op, Origin, Place, PrintOptions, RegionId,
    Registry, Resource, Scope, SourceFile, SymbolTable, Text, text,
};

/// An entry of the resource section that no constant refers to.
#[derive(Clone, Debug)]
pub enum ResourceValue {
    /// `true` or `false`
    Bool(bool),
    /// A string.
    String(Text),
    /// Bytes.
    Blob {
        /// The alignment that the bytes ask for.
        alignment: u32,
        /// The bytes.
        bytes: Blob,
    },
}

/// The resources of another dialect or tool. They pass through unchanged.
#[derive(Clone, Debug)]
pub struct ResourceGroup {
    /// Whether the owner is a tool, and not a dialect.
    pub is_external: bool,
    /// The dialect or tool.
    pub owner: Text,
    /// The resources, by key.
    pub entries: Vec<(Text, ResourceValue)>,
}

/// A `builtin.module` op with all that is in it.
///
/// It displays as MLIR text.
#[derive(Clone)]
pub struct Module {
    /// Holds the module op and nothing else.
    top: Body,
    file: Option<SourceFile>,
    resource_groups: Vec<ResourceGroup>,
    dialect_versions: Vec<(Text, Text)>,
    /// Whether the input left out the module op.
    is_implicit: bool,
}

impl Module {
    /// Reads and verifies MLIR text.
    pub fn parse(text: &str, registry: &Registry) -> Result<Self, Diagnostic> {
        let file = SourceFile::new("<string>", text.as_bytes().to_vec().into());
        Self::parse_file(&file, 0..text.len(), registry)
    }

    /// Reads and verifies the MLIR text in `range` of `file`. Its version is the one that its
    /// syntax tells, or else the oldest under which it is valid.
    pub fn parse_file(
        file: &SourceFile,
        range: Range<usize>,
        registry: &Registry,
    ) -> Result<Self, Diagnostic> {
        Self::parse_file_with(file, range, registry, Err)
    }

    /// Like [`Module::parse_file`], but the error for a property that its op does not have goes to
    /// `unknown_property`. If that lets it pass, the property is dropped, as MLIR drops it.
    pub fn parse_file_with(
        file: &SourceFile,
        range: Range<usize>,
        registry: &Registry,
        unknown_property: impl FnMut(Diagnostic) -> Result<(), Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        if file.source().bytes().get(range.clone()).is_none() {
            let message = format!("the file has no bytes {range:?}");
            return Err(Diagnostic::new(Origin::default(), message).in_file(Some(file)));
        }
        let parsed = text::parse_module(file, range, registry, unknown_property);
        let (module, told) = parsed.map_err(|error| error.in_file(Some(file)))?;
        module.verified(told)
    }

    /// Verifies a module that has just been [assembled](Self::assemble), under the version that its
    /// file tells, or else the oldest under which it is valid.
    pub fn verified(mut self, told: Option<Version>) -> Result<Self, Diagnostic> {
        self.set_version(told.unwrap_or_default());
        match self.verify() {
            Err(error) if told.is_some() || self.convert(Version::Llvm24).is_err() => Err(error),
            _ => Ok(self),
        }
    }

    /// The module made of the ops in `region` of `body`, which must have one block. Unless that
    /// holds one `builtin.module` and nothing else, one is put around them. Verify the result.
    pub fn assemble(
        mut body: Body,
        mut region: RegionId,
        file: Option<SourceFile>,
        resource_groups: Vec<ResourceGroup>,
    ) -> Self {
        let first = body.region(region).entry().and_then(|block| block.first_op());
        let is_implicit = !first.is_some_and(|op| op.is::<ModuleOp>() && op.next().is_none());
        if is_implicit {
            let mut op = NewOp::new(ModuleOp::DEF);
            op.origin.location = file.as_ref().map(|file| {
                Location::new(LocationKind::File {
                    name: file.name().clone(),
                    start: (0, 0),
                    end: (0, 0),
                })
            });
            std::mem::swap(&mut body, op.isolated_body());
            op.add_region(region);
            region = body.add_region();
            let block = body.append_block(region);
            body.insert(Place::End(block), op);
        }
        body.set_root(region);
        body.settle_index_widths();
        body.separate_elided_constants();
        let dialect_versions = Default::default();
        Self { top: body, file, resource_groups, dialect_versions, is_implicit }
    }

    /// The `builtin.module` op.
    pub fn op(&self) -> Op<'_> {
        let block = self.top.regions().next().and_then(|region| region.entry());
        block.and_then(|block| block.first_op()).expect("the top body holds the module op")
    }

    /// What is in the module op.
    pub fn body(&self) -> &Body {
        self.top.nested().next().expect("a verified module has a region")
    }

    /// What is in the module op, to change.
    pub fn body_mut(&mut self) -> &mut Body {
        self.top.nested_mut().next().expect("a verified module has a region")
    }

    /// The input that the module was read from.
    pub fn file(&self) -> Option<&SourceFile> {
        self.file.as_ref()
    }

    /// The resources of other dialects and tools.
    pub fn resource_groups(&self) -> &[ResourceGroup] {
        &self.resource_groups
    }

    /// The resources that are written under their own names even if no constant refers to them.
    pub fn kept_resources(&self) -> &[Arc<Resource>] {
        self.body().kept_resources()
    }

    /// Sets the [kept resources](Self::kept_resources): those that an unknown dialect's type or
    /// attribute names in its text.
    pub fn keep_resources(&mut self, resources: impl IntoIterator<Item = Arc<Resource>>) {
        let mut kept: Vec<_> = resources.into_iter().collect();
        kept.sort_by(|a, b| a.name().cmp(b.name()));
        kept.dedup();
        if let Some(body) = self.top.nested_mut().next() {
            body.kept_resources = kept.into();
        }
    }

    /// The dialects to which bytecode gave a version, each with that in its own encoding. Their
    /// tools need it to upgrade the ops that pass through.
    pub fn dialect_versions(&self) -> &[(Text, Text)] {
        &self.dialect_versions
    }

    /// Sets the [versions of dialects](Self::dialect_versions).
    pub fn set_dialect_versions(&mut self, versions: Vec<(Text, Text)>) {
        self.dialect_versions = versions;
    }

    /// The release of LLVM whose rules the module follows, and whose syntax it is written in.
    pub fn version(&self) -> Version {
        self.top.version()
    }

    fn set_version(&mut self, version: Version) {
        self.top.set_version(version);
    }

    /// Makes this a module of `version`. It is an error, which leaves the module's version as it
    /// was, if that lacks one of its ops, types or attributes, or does not accept an op.
    pub fn convert(&mut self, version: Version) -> Result<(), Diagnostic> {
        let own = self.version();
        if own == version {
            return Ok(());
        }
        if version < own {
            let checked = self.top.check_contents(|content| version.check_has(content));
            checked.map_err(|error| error.in_file(self.file()))?;
        }
        self.set_version(version);
        self.verify().inspect_err(|_| self.set_version(own))
    }

    /// Makes every location unknown.
    pub fn strip_locations(&mut self) {
        self.top.strip_locations();
    }

    /// Makes unknown each location that the input did not spell out, and that so is only a place
    /// in the input itself. Says whether any known one is left.
    pub fn strip_implied_locations(&mut self) -> bool {
        if self.is_implicit {
            self.top.strip_location(self.op().id());
        }
        // In bytecode, an offset stands for a location that was spelled out.
        let has_positions = self.file().is_some_and(SourceFile::is_made_from_text);
        if !has_positions {
            self.top.strip_offsets();
        }
        let mut has_known = has_positions;
        self.top.update_locations(&mut |own| has_known |= *own.kind() != LocationKind::Unknown);
        has_known
    }

    /// Checks that the module is valid, and gives the first error if it is not.
    pub fn verify(&self) -> Result<(), Diagnostic> {
        let scope = Scope { owner: self.op(), symbols: &SymbolTable::default(), outer: None };
        verify_body(&self.top, &scope).map_err(|error| error.in_file(self.file()))
    }

    /// Writes the module as MLIR text. `out` needs no buffer of its own.
    pub fn write(&self, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
        text::write_module(self, options, out)
    }

    /// Writes `op`, an isolated op of this module, without aliases or resources.
    pub fn write_op(
        &self,
        op: Op<'_>,
        options: &PrintOptions,
        out: &mut dyn io::Write,
    ) -> io::Result<()> {
        text::write_op(op, self.file(), options, out)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&PrintOptions::default(), &mut text).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
