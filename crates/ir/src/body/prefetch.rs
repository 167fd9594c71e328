//! Brings small bodies into cache before they are worked on. A walk over one waits for each of its
//! arenas in turn, whereas the waits for reads that do not depend on each other overlap.

use std::hint::black_box;

use super::{Body, Op};

#[doc(hidden)]
impl Body {
    /// How many bodies are worth fetching together.
    pub const PREFETCHED: usize = 16;

    /// Reads a little of each of `bodies`, which are about to be walked.
    pub fn prefetch<'a>(bodies: impl Iterator<Item = &'a Self> + Clone) {
        let lengths =
            |body: &Self| body.ops.len() + body.uses.len() + body.regions.len() + body.extras.len();
        black_box(bodies.clone().map(lengths).sum::<usize>());
        black_box(bodies.map(Self::sample).sum::<usize>());
    }

    fn sample(&self) -> usize {
        sample(&self.ops, |op| op.block.is_some())
            + sample(&self.links, |links| links.next.is_some())
            + sample(&self.values, |value| value.first_use.is_some())
            + sample(&self.uses, |operand| operand.next.is_some())
            + sample(&self.attributes, Option::is_some)
            + sample(&self.blocks, |block| block.first.is_some())
            + sample(&self.regions, |region| region.first.is_some())
    }
}

#[inline]
fn sample<T>(arena: &[T], read: impl Fn(&T) -> bool) -> usize {
    const CACHE_LINE: usize = 64;
    const LINES: usize = 8;
    let lines = arena.iter().step_by((CACHE_LINE / size_of::<T>()).max(1));
    lines.take(LINES).filter(|entry| read(entry)).count()
}

impl Op<'_> {
    /// Has a walk that meets this isolated op fetch its siblings' bodies in batches.
    #[inline]
    pub(crate) fn prefetch_siblings(self) {
        let body = self.body();
        if let Some(first) = body.ops[self.id()].extra.map(|extra| extra.index())
            && first.is_multiple_of(Body::PREFETCHED)
        {
            let batch = body.extras.as_slice()[first..].iter().take(Body::PREFETCHED);
            Body::prefetch(batch.filter_map(|extra| extra.isolated.as_deref()));
        }
    }
}
