//! The constant data that a module stores.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use foldir_ir::{Attribute, Body, Elements, Resource};

/// What tells one resource from another.
pub(crate) fn address(resource: &Arc<Resource>) -> usize {
    Arc::as_ptr(resource).addr()
}

/// How often each resource is named, by its [`address`]. One goes only with the last of these.
pub(crate) type ResourceUses = HashMap<usize, usize>;

/// The uses in `body` and all that is nested in it, however deep in an attribute they are.
pub(crate) fn resource_uses(body: &Body) -> ResourceUses {
    let mut uses = ResourceUses::default();
    let mut count = |resource: &Arc<Resource>| *uses.entry(address(resource)).or_default() += 1;
    for_each_constant(body, &mut |elements| elements.resource().into_iter().for_each(&mut count));
    body.kept_resources().iter().for_each(count);
    uses
}

/// The bytes of constant tensor data in `body` and all that is nested in it. A splat counts as one
/// element, and a resource once.
pub fn constant_bytes(body: &Body) -> u64 {
    let mut seen: HashSet<usize> = body.kept_resources().iter().map(address).collect();
    let mut bytes = body.kept_resources().iter().map(|kept| kept.stored_bytes()).sum::<u64>();
    for_each_constant(body, &mut |elements| {
        if elements.resource().is_none_or(|resource| seen.insert(address(resource))) {
            bytes = bytes.saturating_add(elements.stored_bytes());
        }
    });
    bytes
}

fn for_each_constant(body: &Body, visit: &mut impl FnMut(&Elements)) {
    let mut visit = |attribute: &Attribute| attribute.for_each_elements(visit);
    body.owner_attributes().iter().for_each(|(_, attribute)| visit(attribute));
    body.for_each_attribute(&mut visit);
}
