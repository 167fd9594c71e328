//! Constant data that is kept apart from the ops, in a file's resource section.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use foldir_numeric::{Blob, Tensor};

use crate::Text;

/// What a [`Resource`] holds.
#[derive(Clone, Debug)]
pub enum ResourceData {
    /// Bytes as they were read.
    Blob {
        /// The alignment that the bytes ask for.
        alignment: u32,
        /// The bytes.
        bytes: Blob,
    },
    /// The result of a fold.
    Computed(Tensor),
}

impl ResourceData {
    /// The alignment that the data asks for.
    pub fn alignment(&self) -> u32 {
        match self {
            Self::Blob { alignment, .. } => *alignment,
            Self::Computed(value) => {
                value.element().stored_bytes().next_power_of_two().min(16) as u32
            }
        }
    }
}

/// Data that is kept in the file's resource section. A resource equals only itself.
#[derive(Debug)]
pub struct Resource {
    name: Text,
    data: OnceLock<ResourceData>,
}

impl Resource {
    /// A resource whose data is elided, or yet to be read.
    pub fn declare(name: Text) -> Self {
        Self { name, data: OnceLock::new() }
    }

    /// Supplies the data. Returns false, and changes nothing, if there already is some.
    pub fn define(&self, data: ResourceData) -> bool {
        self.data.set(data).is_ok()
    }

    /// The name it asks for. Output adds a suffix where two resources ask for one name.
    pub fn name(&self) -> &Text {
        &self.name
    }

    /// Whether this is `__elided__`, which a printer puts in the place of any constant that it
    /// leaves out. Two constants with that name need not be equal.
    pub fn is_placeholder(&self) -> bool {
        self.data().is_none() && *self.name == *b"__elided__"
    }

    /// The bytes that it adds to a module.
    pub fn stored_bytes(&self) -> u64 {
        match self.data() {
            Some(ResourceData::Blob { bytes, .. }) => bytes.len() as u64,
            Some(ResourceData::Computed(value)) => crate::stored_bytes(value),
            None => 0,
        }
    }

    /// The data, unless it is elided.
    pub fn data(&self) -> Option<&ResourceData> {
        self.data.get()
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Gives the resources of one output distinct names.
#[derive(Default)]
pub struct ResourceNames {
    /// Each name that is taken, with the last suffix tried on it.
    taken: foldhash::HashMap<Text, usize>,
}

impl ResourceNames {
    /// The name that `resource` asks for, with a suffix if that is taken. Call it once for each.
    pub fn claim(&mut self, resource: &Resource) -> Text {
        let mut name = resource.name.clone();
        if resource.is_placeholder() {
            return name;
        }
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(resource.name.clone()).or_default();
            *suffix += 1;
            name = [&resource.name[..], format!("_{suffix}").as_bytes()].concat().as_slice().into();
        }
        self.taken.insert(name.clone(), 0);
        name
    }
}
