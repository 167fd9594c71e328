//! Constants whose data a printer has left out.

use std::sync::Arc;

use super::Body;
use crate::{Attribute, Elements, ElementsData, Resource};

impl Body {
    /// Gives each op's `dense_resource<__elided__>` a resource of its own, here and in nested
    /// bodies. Resources equal only themselves, so nothing then takes two of these for one value.
    pub(crate) fn separate_elided_constants(&mut self) {
        for attribute in self.attributes.iter_mut().flatten() {
            if let Attribute::Elements(elements) = attribute
                && let Some(shared) = elements.resource().filter(|own| own.is_placeholder())
            {
                let own = Arc::new(Resource::declare(shared.name().clone()));
                *attribute = Elements::new(elements.ty(), ElementsData::Resource(own)).into();
            }
        }
        self.nested_mut().for_each(Self::separate_elided_constants);
    }
}
