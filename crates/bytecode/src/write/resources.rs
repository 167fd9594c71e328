//! The resource sections.

use std::io;
use std::sync::Arc;

use foldir_ir::{Resource, ResourceData, ResourceGroup, ResourceNames, ResourceValue, Text};

use super::Writer;
use super::output::{Output, Payload};
use crate::format::{resource, section};

/// The padding for more than this would dwarf the data.
const MAX_ALIGNMENT: u32 = 1 << 20;

#[derive(Default)]
struct Sections {
    index: Output,
    data: Output,
    alignment: u32,
}

impl Sections {
    /// Adds an entry of `kind`, whose value `fill` writes.
    fn add(&mut self, key: u64, kind: u8, fill: impl FnOnce(&mut Output)) {
        let start = self.data.len();
        fill(&mut self.data);
        self.index.varint(key);
        self.index.varint(self.data.len() - start);
        self.index.byte(kind);
    }

    fn add_blob(&mut self, key: u64, alignment: u32, bytes: Payload) {
        self.alignment = self.alignment.max(alignment);
        self.add(key, resource::BLOB, |data| {
            data.varint(alignment.into());
            data.varint(bytes.len());
            data.align(alignment);
            data.payload(bytes);
        });
    }
}

impl Writer<'_> {
    /// The handle of `resource`.
    pub(super) fn resource(&mut self, resource: &Arc<Resource>) -> u64 {
        self.resources.number(match resource.is_placeholder() {
            true => self.placeholder.get_or_insert_with(|| resource.clone()),
            false => resource,
        })
    }

    pub(super) fn resource_sections(
        &mut self,
        groups: &[ResourceGroup],
        file: &mut Output,
    ) -> io::Result<()> {
        let mut out = Sections { alignment: 1, ..Sections::default() };
        let of_tools = groups.iter().filter(|group| group.is_external);
        out.index.count(of_tools.clone().count());
        for group in of_tools {
            out.index.varint(self.strings.number(&group.owner));
            self.entries(&group.entries, &mut out);
        }
        // Handles count the resources of all dialects, so those that have one come first.
        self.builtin_resources(&mut out);
        for group in groups.iter().filter(|group| !group.is_external) {
            out.index.varint(self.dialects.number(&group.owner));
            self.entries(&group.entries, &mut out);
        }
        if out.alignment > MAX_ALIGNMENT {
            return Err(io::Error::other(format!(
                "a resource asks for an alignment of {}",
                out.alignment
            )));
        }
        file.section(section::RESOURCE_SIZES, out.index);
        file.aligned_section(section::RESOURCES, out.alignment, out.data);
        Ok(())
    }

    fn builtin_resources(&mut self, out: &mut Sections) {
        let (resources, mut names) = (self.resources.in_order(), ResourceNames::default());
        out.index.varint(self.dialects.number(&"builtin".into()));
        out.index.count(resources.len());
        for resource in resources {
            let key = self.strings.number(&names.claim(&resource));
            let Some(data) = resource.data() else {
                out.add(key, resource::BLOB, |_| {});
                continue;
            };
            let bytes = match data {
                ResourceData::Blob { bytes, .. } => Payload::Blob(bytes.clone()),
                ResourceData::Computed(value) => Payload::Tensor(value.clone()),
            };
            out.add_blob(key, data.alignment(), bytes);
        }
    }

    fn entries(&mut self, entries: &[(Text, ResourceValue)], out: &mut Sections) {
        out.index.count(entries.len());
        for (key, value) in entries {
            let key = self.strings.number(key);
            match value {
                ResourceValue::Bool(flag) => {
                    out.add(key, resource::BOOL, |data| data.byte((*flag).into()))
                }
                ResourceValue::String(text) => {
                    out.add(key, resource::STRING, |data| data.varint(self.strings.number(text)));
                }
                ResourceValue::Blob { alignment, bytes } => {
                    out.add_blob(key, *alignment, Payload::Blob(bytes.clone()));
                }
            }
        }
    }
}
