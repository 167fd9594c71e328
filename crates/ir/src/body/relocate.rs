//! Moves the contents of one body into another, leaving behind what has been erased.

use super::arena::transfer;
use super::renumber::Renumbering;
use super::{BlockData, BlockId, Body};
use crate::builtin::ModuleOp;

impl Body {
    /// Moves all that is in `other` to this body, which must be empty. Ids stay as they are.
    ///
    /// A reader fills one roomy body again and again, and moves each function out of it.
    pub fn take_contents(&mut self, other: &mut Self) {
        transfer(&mut other.ops, &mut self.ops);
        transfer(&mut other.links, &mut self.links);
        transfer(&mut other.values, &mut self.values);
        transfer(&mut other.uses, &mut self.uses);
        transfer(&mut other.attributes, &mut self.attributes);
        transfer(&mut other.blocks, &mut self.blocks);
        transfer(&mut other.regions, &mut self.regions);
        transfer(&mut other.extras, &mut self.extras);
        transfer(&mut other.locations, &mut self.locations);
    }

    /// Empties `other` into this body, and says in `moved` where it all went. The order of ids, and
    /// of each value's uses, is kept.
    ///
    /// With a `host`, the first block of `other` must be a bare list of ops in no region. They are
    /// appended to the host, so that there are as many blocks as if they had been made there.
    pub(crate) fn absorb(
        &mut self,
        other: &mut Self,
        host: Option<BlockId>,
        moved: &mut Renumbering,
    ) {
        moved.plan(other, self, host);
        moved.apply(other);
        if !other.locations.is_empty() {
            self.locations.resize(self.ops.len(), None);
            self.locations.append(&mut other.locations);
        }
        self.ops.append(&mut other.ops);
        self.links.append(&mut other.links);
        self.values.append(&mut other.values);
        self.uses.append(&mut other.uses);
        self.attributes.append(&mut other.attributes);
        self.extras.append(&mut other.extras);
        self.regions.append(&mut other.regions);
        let mut blocks = other.blocks.drain(..);
        if let Some(host) = host
            && let Some(BlockData { first: first @ Some(_), last, .. }) = blocks.next()
        {
            self.join(host, self.blocks[host].last, first);
            self.join(host, last, None);
        }
        self.blocks.extend(blocks);
    }
}

/// A roomy body in which small ones are edited, one after another. Their own arenas then never
/// grow, and hold nothing that is erased.
pub(crate) struct Workspace {
    body: Body,
    moved: Renumbering,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { body: Body::new(ModuleOp::DEF), moved: Renumbering::default() }
    }
}

impl Workspace {
    /// Runs `edit` on the contents of `body`, whose ids may all change after that.
    pub(crate) fn edit<T>(&mut self, body: &mut Body, edit: impl FnOnce(&mut Body) -> T) -> T {
        /// Copying a larger body would take more memory than it saves.
        const MAX_OPS: usize = 256;
        if body.ops.len() > MAX_OPS {
            return edit(body);
        }
        let own = &mut self.body;
        (own.owner, own.index_width, own.version) = (body.owner, body.index_width, body.version);
        own.has_inner_layouts = body.has_inner_layouts;
        own.roots.clone_from(&body.roots);
        own.take_contents(body);
        let outcome = edit(own);
        body.absorb(own, None, &mut self.moved);
        outcome
    }
}
