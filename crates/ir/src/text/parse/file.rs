//! The top level of a file: ops, aliases and the resource section.

use std::ops::Range;
use std::sync::Arc;

use foldir_numeric::Blob;

use super::ahead::ReadAhead;
use super::{Parsed, Parser, shown};
use crate::builtin::ModuleOp;
use crate::{
    Body, Diagnostic, Module, Registry, ResourceData, ResourceGroup, ResourceValue, SourceFile,
    Text, Version,
};

/// Reads `range` of `file`, without verifying it, and gives the version that it tells. Each property
/// that its op does not have is left out, if `unknown_property` lets it pass.
pub(crate) fn parse_module(
    file: &SourceFile,
    range: Range<usize>,
    registry: &Registry,
    unknown_property: impl FnMut(Diagnostic) -> Parsed,
) -> Parsed<(Module, Option<Version>)> {
    let mut parser = Parser::new(file.source(), range.clone(), registry);
    let mut module = read_module(&mut parser, file)?;
    parser.unknown_properties.drain(..).try_for_each(unknown_property)?;
    let told = parser.told_version()?;
    // What tells may come after a constant that depends on it.
    if let Some(presumed) = told.filter(|&told| told != parser.presumed)
        && parser.version_clues.first_ambiguous.is_some()
    {
        let mut parser = Parser { presumed, ..Parser::new(file.source(), range, registry) };
        module = read_module(&mut parser, file)?;
    }
    Ok((module, told))
}

fn read_module(parser: &mut Parser<'_>, file: &SourceFile) -> Parsed<Module> {
    let region = parser.body.add_region();
    let block = parser.body.append_block(region);
    let (mut groups, mut ahead) = (Vec::new(), ReadAhead::new(block, parser.at));
    while !parser.is_at_end() {
        match parser.peek() {
            b'#' | b'!' => parser.alias_definition()?,
            b'{' if parser.is_at("{-#") => parser.resource_section(&mut groups)?,
            _ => parser.op_and_ahead(&mut ahead)?,
        }
    }
    parser.check_blocks_defined()?;
    parser.check_all_defined()?;
    let mut body = std::mem::replace(&mut parser.body, Body::new(ModuleOp::DEF));
    parser.resolve_later_locations(&mut body)?;
    let mut module = Module::assemble(body, region, Some(file.clone()), groups);
    let quoted = std::mem::take(&mut parser.quoted_resources);
    module.keep_resources(quoted.into_iter().map(|name| parser.resource(name)));
    Ok(module)
}

impl Parser<'_> {
    fn alias_definition(&mut self) -> Parsed {
        let (start, is_type) = (self.at, self.peek() == b'!');
        let Some(name) = self.alias_name()? else {
            return Err(self.error("the name of an alias cannot contain a '.'"));
        };
        self.expect("=")?;
        let is_new = if is_type {
            let alias = self.define_alias(Self::ty)?;
            Arc::make_mut(&mut self.type_aliases).define(name, alias)
        } else {
            let alias = self.define_alias(Self::attribute)?;
            Arc::make_mut(&mut self.attribute_aliases).define(name, alias)
        };
        if !is_new {
            return Err(self.error_at(start, format_args!("{} is defined twice", shown(name))));
        }
        self.source.release(start..self.at);
        Ok(())
    }

    fn resource_section(&mut self, groups: &mut Vec<ResourceGroup>) -> Parsed {
        self.delimited("{-#", "#-}", |parser| {
            let is_external = parser.eat("external_resources");
            if !is_external {
                parser.expect("dialect_resources")?;
            }
            parser.expect(":")?;
            parser.keyed(|parser, owner| {
                if !is_external && *owner == *b"builtin" {
                    return parser.keyed(Self::builtin_resource);
                }
                let mut entries = Vec::new();
                parser.keyed(|parser, key| {
                    parser.resource_value().map(|value| entries.push((key, value)))
                })?;
                groups.push(ResourceGroup { is_external, owner, entries });
                Ok(())
            })
        })
    }

    /// `{key: …, key: …}`, where `value` reads what follows each colon.
    fn keyed(&mut self, mut value: impl FnMut(&mut Self, Text) -> Parsed) -> Parsed {
        self.delimited("{", "}", |parser| {
            let key = (*parser.keyword_or_string()?).into();
            parser.expect(":")?;
            value(parser, key)
        })
    }

    fn resource_value(&mut self) -> Parsed<ResourceValue> {
        if self.is_at("\"0x") {
            return self.blob().map(|(alignment, bytes)| ResourceValue::Blob { alignment, bytes });
        }
        match self.peek() {
            b't' if self.eat("true") => Ok(ResourceValue::Bool(true)),
            b'f' if self.eat("false") => Ok(ResourceValue::Bool(false)),
            _ => self.string().map(ResourceValue::String),
        }
    }

    fn builtin_resource(&mut self, name: Text) -> Parsed {
        let start = self.at;
        let (alignment, bytes) = self.blob()?;
        if !self.resource(name.clone()).define(ResourceData::Blob { alignment, bytes }) {
            return Err(self
                .error_at(start, format_args!("the resource '{}' is given twice", shown(&name))));
        }
        Ok(())
    }

    /// Hex whose first four bytes give the alignment of the rest.
    fn blob(&mut self) -> Parsed<(u32, Blob)> {
        let start = self.at;
        let Some(blob) = self.hex_string() else {
            return Err(self.error("expected a string of \"0x\" and an even number of hex digits"));
        };
        let prefix = blob.slice(0..blob.len().min(4)).to_vec();
        match prefix.try_into().map(u32::from_le_bytes) {
            Ok(alignment) if alignment.is_power_of_two() => {
                Ok((alignment, blob.slice(4..blob.len())))
            }
            _ => Err(self.error_at(
                start,
                "a blob starts with its alignment, a power of two, in four bytes",
            )),
        }
    }
}
