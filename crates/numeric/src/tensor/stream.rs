//! Writing a document of text and large constants, producing later parts while earlier ones are
//! written.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::mpsc;

use super::Tensor;
use super::cells::respace;
use crate::Blob;
use crate::storage::{Buffer, Contents, Scratch, hex};

/// The data in one job, and how much may be produced ahead of the writer. Writes of a megabyte or
/// two cost a file system a third less than those of a quarter of that.
const JOB_BYTES: usize = 1 << 20;
const AHEAD_BYTES: usize = 3 << 20;

/// A part of a document. Hex is upper case and has no prefix; a tensor's bytes are in the layout of
/// [`Tensor::from_blob`].
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    /// Bytes to write as they are.
    Bytes(&'a [u8]),
    /// A blob's bytes.
    BlobBytes(&'a Blob),
    /// A blob's bytes, in hex.
    BlobHex(&'a Blob),
    /// A tensor's bytes.
    TensorBytes(&'a Tensor),
    /// A tensor's bytes, in hex.
    TensorHex(&'a Tensor),
}

impl Tensor {
    /// Writes the elements in the layout of [`Self::from_blob`].
    pub fn write_bytes(&self, out: &mut dyn Write) -> io::Result<()> {
        write_pieces([Piece::TensorBytes(self)], out)
    }
}

/// Writes `pieces` in order, in bounded memory. Small pieces are gathered into large writes, so
/// `out` needs no buffer of its own.
pub fn write_pieces<'a>(
    pieces: impl IntoIterator<Item = Piece<'a>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut parts = pieces.into_iter().flat_map(Part::cut);
    write_jobs(&mut std::iter::from_fn(|| Job::gather(&mut parts)), out)
}

fn write_jobs<'a>(jobs: &mut dyn Iterator<Item = Job<'a>>, out: &mut dyn Write) -> io::Result<()> {
    // A small document starts no thread, and a pool's own thread must not wait for that pool.
    let mut buffer = None;
    let mut written = 0;
    let first = loop {
        let Some(job) = jobs.next() else { return Ok(()) };
        written += job.bytes;
        if written > JOB_BYTES && rayon::current_thread_index().is_none() {
            break job;
        }
        buffer = Some(job.produce(buffer)?.write(out)?);
    };
    let mut jobs = std::iter::once(first).chain(jobs);
    rayon::in_place_scope_fifo(|scope| {
        let (mut pending, mut ahead) = (VecDeque::new(), 0);
        let mut buffers = Vec::from_iter(buffer);
        loop {
            while (ahead < AHEAD_BYTES || pending.len() < 2)
                && let Some(job) = jobs.next()
            {
                let (sender, receiver) = mpsc::sync_channel(1);
                let buffer = buffers.pop();
                ahead += job.bytes;
                pending.push_back((job.bytes, receiver));
                // Sending fails only after a write has, and that error is the one reported.
                scope.spawn_fifo(move |_| drop(sender.send(job.produce(buffer))));
            }
            let Some((bytes, receiver)) = pending.pop_front() else { return Ok(()) };
            buffers.push(receiver.recv().map_err(io::Error::other)??.write(out)?);
            ahead -= bytes;
        }
    })
}

/// A bounded run of one piece.
struct Part<'a> {
    data: PartData<'a>,
    as_hex: bool,
}

enum PartData<'a> {
    Bytes(&'a [u8]),
    Blob(Blob),
    Elements(&'a Tensor, Range<usize>),
}

impl<'a> Part<'a> {
    fn cut(piece: Piece<'a>) -> impl Iterator<Item = Self> {
        let as_hex = matches!(piece, Piece::BlobHex(_) | Piece::TensorHex(_));
        let whole = match piece {
            Piece::Bytes(bytes) => PartData::Bytes(bytes),
            Piece::BlobBytes(blob) | Piece::BlobHex(blob) => PartData::Blob(blob.clone()),
            Piece::TensorBytes(tensor) | Piece::TensorHex(tensor) => {
                let dense = tensor.view().and_then(|view| view.as_dense());
                dense.map_or(PartData::Elements(tensor, 0..tensor.len()), PartData::Blob)
            }
        };
        let (len, step) = match &whole {
            PartData::Elements(tensor, _) if tensor.element.width() > 0 => {
                (tensor.len(), tensor.run_len())
            }
            _ => (whole.bytes(), JOB_BYTES),
        };
        (0..len).step_by(step).map(move |start| {
            let run = start..len.min(start.saturating_add(step));
            let data = match &whole {
                PartData::Bytes(bytes) => PartData::Bytes(&bytes[run]),
                PartData::Blob(blob) => PartData::Blob(blob.slice(run)),
                PartData::Elements(tensor, _) => PartData::Elements(tensor, run),
            };
            Self { data, as_hex }
        })
    }

    fn output_len(&self) -> usize {
        self.data.bytes() << usize::from(self.as_hex)
    }

    /// The part's output, if that already lies in memory.
    fn verbatim(&self) -> Option<&[u8]> {
        match (&self.data, self.as_hex) {
            (PartData::Bytes(bytes), _) => Some(bytes),
            (PartData::Blob(blob), as_hex) => match blob.contents() {
                Contents::Bytes(bytes) if !as_hex => Some(bytes),
                Contents::Digits(digits) if as_hex => Some(digits),
                _ => None,
            },
            (PartData::Elements(..), _) => None,
        }
    }

    fn produce(&self, out: &mut [u8]) {
        let emit = |bytes: &[u8], out: &mut [u8]| match self.as_hex {
            true => const_hex::encode_to_slice_upper(bytes, out).expect("two digits for each byte"),
            false => out.copy_from_slice(bytes),
        };
        match &self.data {
            PartData::Bytes(bytes) => emit(bytes, out),
            PartData::Blob(blob) => match blob.contents() {
                Contents::Bytes(bytes) => emit(bytes, out),
                Contents::Digits(digits) if self.as_hex => hex::copy_upper(digits, out),
                Contents::Digits(_) => blob.read(0, out),
            },
            PartData::Elements(tensor, run) => {
                let (lane_bytes, cell_bytes) =
                    (tensor.element.lane_bytes(), tensor.element.stored_bytes());
                let lanes = tensor.lanes::<u8>(run.clone());
                if lane_bytes == cell_bytes {
                    return emit(&lanes, out);
                }
                let mut cells = Scratch::new(self.data.bytes());
                respace(&lanes, lane_bytes, &mut cells, cell_bytes);
                emit(&cells, out);
            }
        }
    }

    fn release(&self) {
        match &self.data {
            PartData::Blob(blob) => blob.release(0..blob.len()),
            PartData::Elements(tensor, run) if run.end == tensor.len() => tensor.release(),
            _ => {}
        }
    }
}

impl PartData<'_> {
    fn bytes(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Blob(blob) => blob.len(),
            Self::Elements(tensor, run) => run.len() * tensor.element.stored_bytes(),
        }
    }
}

/// Consecutive parts that one thread produces.
struct Job<'a> {
    parts: Vec<Part<'a>>,
    bytes: usize,
}

/// A job's output: its buffered parts, then perhaps one that is written from where it lies.
struct Produced<'a> {
    buffer: Buffer,
    len: usize,
    verbatim: Option<Part<'a>>,
}

impl<'a> Job<'a> {
    fn gather(parts: &mut impl Iterator<Item = Part<'a>>) -> Option<Self> {
        let mut job = Self { parts: Vec::new(), bytes: 0 };
        while job.bytes < 3 * JOB_BYTES / 4
            && let Some(part) = parts.next()
        {
            job.bytes += part.data.bytes();
            job.parts.push(part);
        }
        (job.bytes > 0).then_some(job)
    }

    fn produce(mut self, spare: Option<Buffer>) -> io::Result<Produced<'a>> {
        // Looking for lower case also faults the pages in, on this thread and not the writer's.
        let verbatim = self.parts.pop_if(|part| {
            let is_ready = |text: &[u8]| !part.as_hex || !hex::has_lower_case(text);
            part.data.bytes() >= JOB_BYTES / 4 && part.verbatim().is_some_and(is_ready)
        });
        let len: usize = self.parts.iter().map(Part::output_len).sum();
        // Most jobs are about as large as each other, so a little room to spare serves them all.
        let room = if len > JOB_BYTES { len.max(2 * JOB_BYTES) } else { len };
        let buffer = spare.filter(|spare| spare.len() >= len).map_or_else(|| Buffer::new(room), Ok);
        let mut buffer = buffer.map_err(io::Error::other)?;
        let mut start = 0;
        for part in &self.parts {
            part.produce(&mut buffer[start..][..part.output_len()]);
            part.release();
            start += part.output_len();
        }
        Ok(Produced { buffer, len, verbatim })
    }
}

impl Produced<'_> {
    /// Writes the output and hands back the buffer.
    fn write(self, out: &mut dyn Write) -> io::Result<Buffer> {
        out.write_all(&self.buffer[..self.len])?;
        if let Some(part) = &self.verbatim {
            out.write_all(part.verbatim().unwrap_or_default())?;
            part.release();
        }
        Ok(self.buffer)
    }
}
