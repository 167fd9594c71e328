//! The loops of a named op, written as for an einsum.

use foldir_ir::{AffineExpr, AffineMap, interface};
use smallvec::SmallVec;

/// As in `"nwfkc: n w+k c, k c f -> n w f"`: a letter for each loop, outermost first, and then the
/// subscripts of the tensor inputs and of the output. `w+k` is a sliding window, whose first loop
/// is multiplied by a stride and whose second by a dilation.
#[derive(Clone, Copy)]
pub(crate) struct Notation(pub(crate) &'static str);
interface!(Notation);

impl Notation {
    /// How many sliding windows there are.
    pub(crate) fn windows(self) -> usize {
        self.0.bytes().filter(|&byte| byte == b'+').count()
    }

    /// The maps of `operands` operands, of which those without subscripts are scalars. `steps`
    /// gives the stride and dilation of each window.
    pub(crate) fn maps(
        self,
        operands: usize,
        steps: impl Fn(usize) -> [i64; 2],
    ) -> SmallVec<[AffineMap; 4]> {
        let (loops, subscripts) = self.0.split_once(':').expect("the loops come first");
        let counter = |letter: u8| {
            AffineExpr::Dim(loops.bytes().position(|own| own == letter).expect("it is a loop"))
        };
        let mut windows = (0..).map(steps);
        let mut subscript = |text: &str| match *text.as_bytes() {
            [position, b'+', offset] => {
                let [stride, dilation] = windows.next().unwrap_or([1; 2]).map(AffineExpr::Constant);
                counter(position) * stride + counter(offset) * dilation
            }
            ref letter => counter(letter[0]),
        };
        let mut map = |list: &str| {
            AffineMap::new(loops.len(), 0, list.split_ascii_whitespace().map(&mut subscript))
        };
        let (inputs, output) = subscripts.split_once("->").expect("the output comes last");
        let inputs = inputs.split(',').chain(std::iter::repeat("")).take(operands - 1);
        inputs.chain([output]).map(&mut map).collect()
    }
}
