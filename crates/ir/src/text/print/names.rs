//! Gives values and blocks the names that MLIR would.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;
use smallvec::{SmallVec, smallvec};

use crate::intern::hash_of;
use crate::{ArgumentNames, Block, Body, Op, OpId, Region, RegionId, Value};

#[derive(Clone, Copy)]
pub(super) enum Name {
    /// `%7`
    Number(u32),
    /// `%7#1`: one of all an op's results.
    Member(u32),
    /// `%arg7`
    Argument(u32),
    /// `%cst`: a position in [`Names::words`].
    Word(u32),
    /// `%sizes#1`: one of a declared group of several results.
    WordMember(u32),
}

/// The words in use around an isolated op.
struct OuterWords {
    words: HashSet<Box<[u8]>>,
    outer: Option<Arc<Self>>,
}

/// Where the numbering of a region starts.
#[derive(Clone, Default)]
pub(super) struct Start {
    value: u32,
    argument: u32,
    /// The next suffix for a word that is taken.
    suffix: u32,
    outer: Option<Arc<OuterWords>>,
}

/// The names in one body.
pub(super) struct Names {
    values: SmallVec<[Name; 16]>,
    blocks: SmallVec<[u32; 4]>,
    letters: Vec<u8>,
    words: SmallVec<[Range<u32>; 8]>,
    /// Where the numbering starts in each isolated op, in generic syntax, or else in all those of a
    /// region.
    by_isolated_op: HashMap<OpId, Start>,
    by_region: HashMap<RegionId, Start>,
}

impl Names {
    /// In generic syntax no op names its results, and no number is used twice in a file.
    pub(super) fn new(body: &Body, start: Start, is_generic: bool) -> Self {
        let names = Self {
            values: smallvec![Name::Number(0); body.value_id_bound()],
            blocks: smallvec![0; body.block_id_bound()],
            letters: Vec::with_capacity(64),
            words: SmallVec::new(),
            by_isolated_op: HashMap::default(),
            by_region: HashMap::default(),
        };
        let mut namer = Namer { names, next: start, is_generic, taken: HashTable::new() };
        namer.name_all(body);
        namer.names
    }

    #[inline]
    pub(super) fn of_value(&self, value: Value<'_>) -> Name {
        self.values[value.id().index()]
    }

    pub(super) fn of_block(&self, block: Block<'_>) -> u32 {
        self.blocks[block.id().index()]
    }

    #[inline]
    pub(super) fn word(&self, position: u32) -> &[u8] {
        let Range { start, end } = self.words[position as usize];
        &self.letters[start as usize..end as usize]
    }

    /// Where the numbering inside the isolated op `op` starts.
    pub(super) fn start_inside(&self, op: Op<'_>) -> Start {
        let of_region = || self.by_region.get(&op.block().region().id());
        self.by_isolated_op.get(&op.id()).or_else(of_region).cloned().unwrap_or_default()
    }
}

struct Namer {
    names: Names,
    next: Start,
    is_generic: bool,
    /// The words in scope, as positions in `names.words`.
    taken: HashTable<u32>,
}

/// What is yet to be named, with the counters and the number of words in scope around it.
enum Pending<'a> {
    Region(Region<'a>, Start, usize),
    Isolated(OpId, &'a Body),
}

type Stack<'a> = SmallVec<[Pending<'a>; 2]>;

impl Namer {
    /// Names a region before those inside it, and of sibling regions the last first.
    fn name_all(&mut self, body: &Body) {
        let mut pending: Stack<'_> =
            body.regions().map(|region| Pending::Region(region, self.next.clone(), 0)).collect();
        let mut in_scope = SmallVec::<[u32; 8]>::new();
        while let Some(next) = pending.pop() {
            match next {
                Pending::Isolated(op, body) => {
                    self.names.by_isolated_op.insert(op, self.next.clone());
                    self.skip(body);
                }
                Pending::Region(region, start, height) => {
                    if !self.is_generic {
                        self.next = start;
                    }
                    in_scope.drain(height..).for_each(|word| self.release(word));
                    let first_word = self.names.words.len() as u32;
                    let holders = self.name_region(region);
                    in_scope.extend(first_word..self.names.words.len() as u32);
                    self.schedule(&holders, &in_scope, &mut pending);
                }
            }
        }
    }

    fn schedule<'a>(&mut self, holders: &[Op<'a>], in_scope: &[u32], pending: &mut Stack<'a>) {
        let mut has_start = false;
        for &op in holders {
            match op.isolated_body() {
                Some(body) if self.is_generic => pending.push(Pending::Isolated(op.id(), body)),
                Some(_) if std::mem::replace(&mut has_start, true) => {}
                Some(_) => {
                    let start = self.snapshot(in_scope);
                    self.names.by_region.insert(op.block().region().id(), start);
                }
                None => pending.extend(
                    op.regions()
                        .map(|region| Pending::Region(region, self.next.clone(), in_scope.len())),
                ),
            }
        }
    }

    fn snapshot(&self, in_scope: &[u32]) -> Start {
        let mut start = self.next.clone();
        if !in_scope.is_empty() {
            let words = in_scope.iter().map(|&word| self.names.word(word).into()).collect();
            start.outer = Some(Arc::new(OuterWords { words, outer: start.outer.take() }));
        }
        start
    }

    /// Moves the counters past all that `body` will use.
    fn skip(&mut self, body: &Body) {
        let count_arguments = |next: &mut Start, region: Region<'_>| {
            for block in region.blocks() {
                let counter = if block.is_entry() { &mut next.argument } else { &mut next.value };
                *counter += block.arguments().len() as u32;
            }
        };
        body.regions().for_each(|region| count_arguments(&mut self.next, region));
        body.walk_all(&mut |op| {
            self.next.value += u32::from(op.results().len() > 0);
            op.regions().for_each(|region| count_arguments(&mut self.next, region));
        });
    }

    /// Names what is directly in `region`, and gives the ops there that have regions.
    fn name_region<'a>(&mut self, region: Region<'a>) -> Vec<Op<'a>> {
        let mut holders = Vec::new();
        let parent = region.parent().filter(|_| !self.is_generic);
        let words = parent.and_then(Op::interface::<ArgumentNames>).map(|names| names.0);
        let mut words = words.into_iter().flatten();
        for (number, block) in (0..).zip(region.blocks()) {
            self.names.blocks[block.id().index()] = number;
            for argument in block.arguments() {
                self.names.values[argument.id().index()] = match number {
                    0 if let Some(word) = words.next() => {
                        let start = self.names.letters.len();
                        self.names.letters.extend_from_slice(word.as_bytes());
                        Name::Word(self.claim(start))
                    }
                    0 => Name::Argument(advance(&mut self.next.argument)),
                    _ => Name::Number(advance(&mut self.next.value)),
                };
            }
            for op in block.ops() {
                self.name_results(op);
                if op.has_regions() {
                    holders.push(op);
                }
            }
        }
        holders
    }

    #[inline]
    fn name_results(&mut self, op: Op<'_>) {
        let (def, count) = (op.def(), op.results().len());
        let has_words =
            def.name_result.is_some() || def.result_name.is_some() || def.results.len() > 1;
        if has_words && !self.is_generic {
            for (group, declared) in def.results.iter().enumerate() {
                let results = op.result_group(group);
                let count @ 1.. = results.len() else { continue };
                let start = self.names.letters.len();
                match def.name_result {
                    Some(name) => name(op, &mut self.names.letters),
                    None => self
                        .names
                        .letters
                        .extend(def.result_name.unwrap_or(declared.name).as_bytes()),
                }
                // An op that writes no name for a result leaves it a number.
                let name = match count {
                    _ if self.names.letters.len() == start => {
                        results.for_each(|result| {
                            let number = Name::Number(advance(&mut self.next.value));
                            self.names.values[result.id().index()] = number;
                        });
                        continue;
                    }
                    1 => Name::Word(self.claim(start)),
                    _ => Name::WordMember(self.claim(start)),
                };
                results.for_each(|result| self.names.values[result.id().index()] = name);
            }
        } else if count > 0 {
            let number = advance(&mut self.next.value);
            let name = if count > 1 { Name::Member(number) } else { Name::Number(number) };
            op.results().for_each(|result| self.names.values[result.id().index()] = name);
        }
    }

    /// Makes a word of the letters from `start` on, with a suffix if it is taken.
    fn claim(&mut self, start: usize) -> u32 {
        let stem = self.names.letters.len();
        while self.is_taken(&self.names.letters[start..]) {
            let suffix = advance(&mut self.next.suffix);
            self.names.letters.truncate(stem);
            self.names.letters.push(b'_');
            self.names.letters.extend(itoa::Buffer::new().format(suffix).as_bytes());
        }
        let position = self.names.words.len() as u32;
        self.names.words.push(start as u32..self.names.letters.len() as u32);
        let hash = |&word: &u32| hash_of(self.names.word(word));
        self.taken.insert_unique(hash(&position), position, hash);
        position
    }

    fn is_taken(&self, word: &[u8]) -> bool {
        let mut outer =
            std::iter::successors(self.next.outer.as_deref(), |own| own.outer.as_deref());
        self.taken.find(hash_of(word), |&own| self.names.word(own) == word).is_some()
            || outer.any(|scope| scope.words.contains(word))
    }

    fn release(&mut self, word: u32) {
        if let Ok(entry) = self.taken.find_entry(hash_of(self.names.word(word)), |&own| own == word)
        {
            entry.remove();
        }
    }
}

fn advance(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
