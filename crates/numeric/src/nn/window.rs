//! Which input positions each output of a sliding window reads.

use smallvec::SmallVec;

use super::accumulator::Lane;
use super::{dimensions, require};
use crate::simd::vectorized;
use crate::tensor::{Output, element_count};
use crate::{Context, Fault, Tensor};

/// The window of a two-dimensional pool.
#[derive(Clone, Copy, Debug)]
pub struct Pooling {
    /// The height and width of the window.
    pub kernel: [i64; 2],
    /// The distance between windows, down and across.
    pub stride: [i64; 2],
    /// Top, bottom, left and right.
    pub pad: [i64; 4],
}

impl Pooling {
    /// The number of elements read in pooling an `[N, H, W, C]` input; 0 if that is undefined.
    pub fn work(&self, input: &[usize]) -> u64 {
        let reach = |slide: &Slide| slide.kernel.min(slide.input);
        self.window(input).map_or(0, |window| {
            let reads = window.slides.iter().map(reach).fold(1, usize::saturating_mul);
            super::work(&window.output_shape(input[3]), reads)
        })
    }

    pub(super) fn window(&self, input: &[usize]) -> Result<Window, Fault> {
        let [batches, height, width, _] = dimensions(input)?;
        let slide = |axis: usize, input: usize| {
            let (kernel, pad) = (self.kernel[axis], [self.pad[2 * axis], self.pad[2 * axis + 1]]);
            require(pad.iter().all(|&pad| pad < kernel), "padding must be less than the kernel")?;
            require(input > 0 && kernel > 0, "a pooling window is empty")?;
            Slide::forward(input, kernel as usize, pad, self.stride[axis], 1)
        };
        Ok(Window { batches, slides: [slide(0, height)?, slide(1, width)?].into_iter().collect() })
    }
}

/// How a window moves along one spatial dimension.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    input: usize,
    output: usize,
    kernel: usize,
    before: i64,
    stride: i64,
    dilation: i64,
    transposed: bool,
}

impl Slide {
    pub(super) fn forward(
        input: usize,
        kernel: usize,
        [before, after]: [i64; 2],
        stride: i64,
        dilation: i64,
    ) -> Result<Self, Fault> {
        check_sizes([input, kernel], [before, after, stride, dilation])?;
        require(before >= 0 && after >= 0, "padding is negative")?;
        require(stride >= 1 && dilation >= 1, "a stride or dilation is below 1")?;
        let travel = input as i64 - 1 + before + after - (kernel as i64 - 1) * dilation;
        require(travel % stride == 0, "the stride does not divide the padded input")?;
        let output = output_extent(travel / stride + 1)?;
        Ok(Self { input, output, kernel, before, stride, dilation, transposed: false })
    }

    pub(super) fn transposed(
        input: usize,
        kernel: usize,
        [before, after]: [i64; 2],
        stride: i64,
    ) -> Result<Self, Fault> {
        check_sizes([input, kernel], [before, after, stride, 1])?;
        require(before.min(after) > -(kernel as i64), "padding removes a whole kernel")?;
        require(stride >= 1, "a stride is below 1")?;
        let output = output_extent((input as i64 - 1) * stride + before + after + kernel as i64)?;
        Ok(Self { input, output, kernel, before, stride, dilation: 1, transposed: true })
    }

    /// Whether the kernel lies wholly on the input for output `at` and for the next.
    fn glides(&self, at: usize) -> bool {
        let origin = at as i64 * self.stride - self.before;
        let reach = self.stride + (self.kernel as i64 - 1) * self.dilation;
        !self.transposed
            && at + 1 < self.output
            && origin >= 0
            && origin + reach < self.input as i64
    }

    /// The kernel offsets that land on the input for output `at`, each with where it lands.
    fn reads(&self, at: usize) -> Reads {
        let (at, input, kernel) = (at as i64, self.input as i64, self.kernel as i64);
        let ceil_div = |a: i64, b: i64| -(-a).div_euclid(b);
        if self.transposed {
            // Input `i` meets offset `origin - i * stride`, so offsets rise as inputs fall.
            let origin = at - self.before;
            let first = origin.div_euclid(self.stride).min(input - 1);
            let last = ceil_div(origin - kernel + 1, self.stride).max(0);
            let (offset, count) = (origin - first * self.stride, first - last + 1);
            return Reads { count, offset, offset_step: self.stride, input: first, input_step: -1 };
        }
        let origin = at * self.stride - self.before;
        let offset = ceil_div(-origin, self.dilation).max(0);
        let count = ceil_div(input - origin, self.dilation).min(kernel) - offset;
        let input = origin + offset * self.dilation;
        Reads { count, offset, offset_step: 1, input, input_step: self.dilation }
    }
}

/// Two arithmetic progressions of one length: kernel offsets and the inputs that they land on.
struct Reads {
    count: i64,
    offset: i64,
    offset_step: i64,
    input: i64,
    input_step: i64,
}

/// Keeps every size within TOSA's 32 bits, so that no product of two overflows.
fn check_sizes(extents: [usize; 2], parameters: [i64; 4]) -> Result<(), Fault> {
    let fits = extents.iter().all(|&extent| i32::try_from(extent).is_ok())
        && parameters.iter().all(|&parameter| i32::try_from(parameter).is_ok());
    fits.then_some(()).ok_or(Fault::limit("a window's size does not fit in 32 bits"))
}

fn output_extent(extent: i64) -> Result<usize, Fault> {
    usize::try_from(extent).map_err(|_| Fault::undefined("the kernel is larger than the input"))
}

/// A window over a batch of images. A *position* counts pixels in row-major order, through the
/// whole batch, and a *tap* counts the places in the kernel likewise.
pub(super) struct Window {
    pub(super) batches: usize,
    pub(super) slides: SmallVec<[Slide; 3]>,
}

impl Window {
    /// The window whose output `i` reads input `i` alone.
    pub(super) fn pointwise(positions: usize) -> Self {
        Self { batches: positions, slides: SmallVec::new() }
    }

    pub(super) fn output_shape(&self, channels: usize) -> SmallVec<[usize; 5]> {
        let extents = self.slides.iter().map(|slide| slide.output);
        [self.batches].into_iter().chain(extents).chain([channels]).collect()
    }

    pub(super) fn is_transposed(&self) -> bool {
        self.slides.iter().any(|slide| slide.transposed)
    }

    pub(super) fn taps(&self) -> usize {
        element_count(&self.slides.iter().map(|slide| slide.kernel).collect::<SmallVec<[_; 3]>>())
    }

    /// A cursor that finds what each output reads.
    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor { window: self, reads: Vec::new(), latest: None }
    }

    /// Replaces `reads` with what [`Cursor::reads`] gives.
    fn find_reads(&self, mut position: usize, reads: &mut Vec<(usize, usize)>) {
        let mut coordinates = [0; 3];
        for (coordinate, slide) in coordinates.iter_mut().zip(&self.slides).rev() {
            (position, *coordinate) = (position / slide.output, position % slide.output);
        }
        reads.clear();
        reads.push((0, position));
        for (slide, coordinate) in self.slides.iter().zip(coordinates) {
            let along = slide.reads(coordinate);
            let outer = 0..reads.len();
            for index in outer.clone() {
                let (tap, source) = reads[index];
                reads.extend((0..along.count).map(|i| {
                    let offset = (along.offset + i * along.offset_step) as usize;
                    let input = (along.input + i * along.input_step) as usize;
                    (tap * slide.kernel + offset, source * slide.input + input)
                }));
            }
            reads.drain(outer);
        }
    }

    /// Computes outputs channel by channel. `pixel` is given the reads and the zeroed lanes of one
    /// position, and is compiled for the CPU's widest vectors.
    pub(super) fn map_pixels<T: Lane>(
        &self,
        input: &Tensor,
        channels: usize,
        pixel: impl Fn(&[(usize, usize)], &mut [T]) + Sync,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let mut output = Output::new(T::ELEMENT, &self.output_shape(channels), &[input], context)?;
        let run_len = 4096_usize.next_multiple_of(channels.max(1));
        output.fill(run_len, self.taps(), |start, out: &mut [T]| {
            let mut cursor = self.cursor();
            vectorized(
                #[inline(always)]
                || {
                    for (position, out) in (start / channels..).zip(out.chunks_exact_mut(channels))
                    {
                        out.fill(T::zeroed());
                        pixel(cursor.reads(position), out);
                        out.iter_mut().for_each(|lane| *lane = lane.canonical());
                    }
                },
            );
            Ok(())
        })?;
        Ok(output.finish())
    }
}

/// Finds what outputs read, quickly for those that follow each other along a row.
pub(super) struct Cursor<'a> {
    window: &'a Window,
    reads: Vec<(usize, usize)>,
    /// The position that `reads` are for, and its coordinate in the last dimension.
    latest: Option<(usize, usize)>,
}

impl Cursor<'_> {
    /// Each tap that lands on the input for the output at `position`, in order, and the input
    /// position where it lands.
    pub(super) fn reads(&mut self, position: usize) -> &[(usize, usize)] {
        let last = self.window.slides.last();
        match (last, self.latest) {
            (Some(slide), Some((latest, at))) if position == latest + 1 && slide.glides(at) => {
                self.reads.iter_mut().for_each(|read| read.1 += slide.stride as usize);
                self.latest = Some((position, at + 1));
            }
            _ => {
                self.window.find_reads(position, &mut self.reads);
                self.latest = last.map(|slide| (position, position % slide.output));
            }
        }
        &self.reads
    }
}
