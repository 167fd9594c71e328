//! The resource sections.

use std::sync::Arc;

use foldir_ir::{Resource, ResourceData, ResourceGroup, ResourceValue, Text};
use foldir_numeric::Blob;

use super::{Allowance, Cursor, Read, Tables};
use crate::format::resource;

impl Tables<'_> {
    /// Keeps the builtin dialect's resources for its attributes, and gives all others.
    pub(super) fn read_resources(
        &mut self,
        mut index: Cursor,
        mut data: Cursor,
        allowance: &mut Allowance,
    ) -> Read<Vec<ResourceGroup>> {
        let mut groups: Vec<_> = index.list(|index| {
            let owner = self.string(index, allowance)?;
            Ok(group(true, owner, self.read_group(index, &mut data, allowance)?))
        })?;
        while !index.is_empty() {
            let owner = index.one_of(&self.dialects)?.clone();
            let entries = self.read_group(&mut index, &mut data, allowance)?;
            if *owner != *b"builtin" {
                self.resources.extend(entries.iter().map(|_| None));
                groups.push(group(false, owner, entries));
                continue;
            }
            for (name, value) in entries {
                let resource = Resource::declare(name);
                match value {
                    Some(ResourceValue::Blob { alignment, bytes }) => {
                        resource.define(ResourceData::Blob { alignment, bytes });
                    }
                    Some(_) => return Err(index.corrupt("a builtin resource is no blob")),
                    None => {}
                }
                self.resources.push(Some(Arc::new(resource)));
            }
        }
        Ok(groups)
    }

    /// Each key with its value, unless that is elided.
    fn read_group(
        &self,
        index: &mut Cursor,
        data: &mut Cursor,
        allowance: &mut Allowance,
    ) -> Read<Vec<(Text, Option<ResourceValue>)>> {
        index.list(|index| {
            let (key, mut data, kind) =
                (self.string(index, allowance)?, data.take(index.varint()?)?, index.byte()?);
            let value = match kind {
                _ if data.is_empty() => return Ok((key, None)),
                resource::BLOB => {
                    let (alignment, len) = (data.number()?, data.varint()?);
                    data.align(alignment)?;
                    let bytes = Blob::from_source(self.source, data.take(len)?.range());
                    ResourceValue::Blob { alignment, bytes }
                }
                resource::BOOL => ResourceValue::Bool(data.byte()? != 0),
                resource::STRING => ResourceValue::String(self.string(&mut data, allowance)?),
                _ => return Err(index.corrupt("a resource is of no known kind")),
            };
            data.finish().map(|()| (key, Some(value)))
        })
    }
}

fn group(
    is_external: bool,
    owner: Text,
    entries: Vec<(Text, Option<ResourceValue>)>,
) -> ResourceGroup {
    let entries = entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    ResourceGroup { is_external, owner, entries }
}
