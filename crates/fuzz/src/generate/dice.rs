//! Random choices.

use std::ops::RangeInclusive;

use fastrand::Rng;

/// A source of choices for one function.
pub(super) struct Dice {
    rng: Rng,
    /// Decides which options [`Dice::habit`] favours.
    salt: u64,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { salt: rng.u64(..), rng }
    }

    pub(super) fn bits(&mut self) -> u64 {
        self.rng.u64(..)
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub(super) fn below(&mut self, end: usize) -> usize {
        self.rng.u64(..end as u64) as usize
    }

    pub(super) fn count(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub(super) fn int(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.rng.i64(range)
    }

    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Picks an option by its weight. One more at the end either wins or changes nothing.
    pub(super) fn weighted<'t, T>(&mut self, options: &'t [T], weight: fn(&T) -> usize) -> &'t T {
        let mut lots = Rng::with_seed(self.bits());
        let tickets = options.iter().flat_map(|option| std::iter::repeat_n(option, weight(option)));
        tickets.max_by_key(|_| lots.u64(..)).expect("there is an option")
    }

    /// Picks an option, nearly always one of the same two or three.
    ///
    /// A function that draws on few ops and types repeats and undoes its own steps, and those are
    /// the chains that rules match. Other functions have other favourites.
    pub(super) fn habit<T: Clone>(&mut self, options: &[T]) -> T {
        if self.chance(10) {
            return self.pick(options);
        }
        let favourite = self.rng.u64(..2 + self.salt % 2);
        let mut chooser =
            Rng::with_seed(self.salt ^ (favourite << 40) ^ ((options.len() as u64) << 48));
        options[chooser.u64(..options.len() as u64) as usize].clone()
    }

    /// Like [`Dice::habit`], but one more option either wins or changes nothing.
    pub(super) fn habit_by_name<T: Copy>(
        &mut self,
        options: &[T],
        name: fn(T) -> &'static str,
    ) -> T {
        let favourite = self.salt ^ (self.rng.u64(..2 + self.salt % 2) << 40);
        let (bits, is_random) = (self.bits(), self.chance(10));
        let mix = |state: u64, byte| Rng::with_seed(state ^ u64::from(byte)).u64(..);
        let lot =
            |option: &T| name(*option).bytes().fold(if is_random { bits } else { favourite }, mix);
        options.iter().copied().max_by_key(lot).expect("there is an option")
    }

    /// Picks an option, most often one near the end.
    pub(super) fn recent<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        let latest = options.iter().rev().find(|_| self.chance(65));
        latest.or(options.first()).cloned()
    }

    /// `text` by this chance, and otherwise nothing.
    pub(super) fn maybe<'t>(&mut self, percent: u32, text: &'t str) -> &'t str {
        if self.chance(percent) { text } else { "" }
    }

    /// The numbers below `len`, shuffled.
    pub(super) fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        self.rng.shuffle(&mut order);
        order
    }

    /// Splits `product` into `count` factors.
    pub(super) fn factors(&mut self, product: usize, count: usize) -> Vec<usize> {
        let (mut factors, mut rest) = (Vec::new(), product);
        for _ in 1..count {
            let divisors: Vec<usize> =
                (1..=12).filter(|&n| rest.is_multiple_of(n)).take(4).collect();
            let factor = self.pick(&divisors);
            factors.push(factor);
            rest /= factor;
        }
        factors.insert(self.below(count), rest);
        factors
    }
}
