//! Bytes to be written, among which large data is only referred to.

use std::io;

use foldir_numeric::{Blob, Int, Piece, Tensor, write_pieces};

use crate::format::{PADDING, section};

/// Data that is not copied until it is written.
pub(super) enum Payload {
    Blob(Blob),
    Tensor(Tensor),
    Padding(u64),
    Nested(Output),
}

impl Payload {
    pub(super) fn len(&self) -> u64 {
        match self {
            Self::Blob(blob) => blob.len() as u64,
            Self::Tensor(value) => value.len() as u64 * value.element().stored_bytes() as u64,
            Self::Padding(len) => *len,
            Self::Nested(output) => output.len(),
        }
    }

    fn add_pieces<'a>(&'a self, pieces: &mut Vec<Piece<'a>>) {
        static RUN: [u8; 4096] = [PADDING; 4096];
        match self {
            Self::Blob(blob) => pieces.push(Piece::BlobBytes(blob)),
            Self::Tensor(value) => pieces.push(Piece::TensorBytes(value)),
            Self::Padding(len) => {
                let runs = (1..=*len as usize).rev().step_by(RUN.len());
                pieces.extend(runs.map(|left| Piece::Bytes(&RUN[..left.min(RUN.len())])));
            }
            Self::Nested(Output { bytes, payloads, .. }) => {
                let mut done = 0;
                for (at, data) in payloads {
                    pieces.push(Piece::Bytes(&bytes[std::mem::replace(&mut done, *at)..*at]));
                    data.add_pieces(pieces);
                }
                pieces.push(Piece::Bytes(&bytes[done..]));
            }
        }
    }

    pub(super) fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut pieces = Vec::new();
        self.add_pieces(&mut pieces);
        write_pieces(pieces, out)
    }
}

#[derive(Default)]
pub(super) struct Output {
    bytes: Vec<u8>,
    /// Each with its position among the bytes.
    payloads: Vec<(usize, Payload)>,
    payload_len: u64,
}

impl Output {
    pub(super) fn len(&self) -> u64 {
        self.bytes.len() as u64 + self.payload_len
    }

    /// All but the payloads.
    pub(super) fn own_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// An empty output with the same room.
    pub(super) fn cleared(mut self) -> Self {
        self.bytes.clear();
        Self { bytes: self.bytes, ..Self::default() }
    }

    pub(super) fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// The zeros at the low end of the first byte count the bytes that follow.
    #[inline]
    pub(super) fn varint(&mut self, value: u64) {
        if value < 0x80 {
            return self.byte((value << 1 | 1) as u8);
        }
        let (len, start) = (value.ilog2() as usize / 7 + 1, self.bytes.len());
        if len > 8 {
            self.byte(0);
            return self.bytes(&value.to_le_bytes());
        }
        // A copy of a fixed size needs no call.
        self.bytes(&((value << 1 | 1) << (len - 1)).to_le_bytes());
        self.bytes.truncate(start + len);
    }

    pub(super) fn count(&mut self, count: usize) {
        self.varint(count as u64);
    }

    pub(super) fn flagged(&mut self, value: u64, flag: bool) {
        self.varint(value << 1 | u64::from(flag));
    }

    pub(super) fn signed(&mut self, value: i64) {
        self.varint((value << 1 ^ value >> 63) as u64);
    }

    /// An integer or the bits of a float, whose width the reader knows.
    pub(super) fn bits(&mut self, bits: &Int) {
        match bits.width() {
            ..=8 => self.byte(bits.low_u64() as u8),
            9..=64 => self.signed(bits.low_u64() as i64),
            _ => {
                let mut bytes = Vec::new();
                bits.write_le_bytes(&mut bytes);
                bytes.resize(bits.active_bits().div_ceil(64).max(1) as usize * 8, 0);
                self.count(bytes.len() / 8);
                bytes.as_chunks().0.iter().for_each(|&word| self.signed(i64::from_le_bytes(word)));
            }
        }
    }

    pub(super) fn le_bytes(&mut self, bits: &Int) {
        bits.write_le_bytes(&mut self.bytes);
    }

    /// The length of what `fill` writes, which has no payloads, and then that.
    #[inline]
    pub(super) fn sized(&mut self, fill: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        fill(self);
        let len = self.bytes.len() - start;
        self.count(len);
        let prefix = self.bytes.len() - start - len;
        self.bytes[start..].rotate_right(prefix);
    }

    /// A count, and then each number.
    #[inline]
    pub(super) fn list(
        &mut self,
        numbers: impl IntoIterator<Item = u64, IntoIter: ExactSizeIterator>,
    ) {
        let numbers = numbers.into_iter();
        self.count(numbers.len());
        numbers.for_each(|number| self.varint(number));
    }

    /// A length, and then the data.
    pub(super) fn blob(&mut self, data: Payload) {
        self.varint(data.len());
        self.payload(data);
    }

    pub(super) fn payload(&mut self, data: Payload) {
        self.payload_len += data.len();
        self.payloads.push((self.bytes.len(), data));
    }

    /// Makes small data a part of the bytes.
    pub(super) fn copy(&mut self, data: &Payload) {
        data.write(&mut self.bytes).expect("writing to memory does not fail");
    }

    pub(super) fn align(&mut self, alignment: u32) {
        self.payload(Payload::Padding(self.len().wrapping_neg() % u64::from(alignment)));
    }

    pub(super) fn append(&mut self, other: Self) {
        self.payload(Payload::Nested(other));
    }

    pub(super) fn section(&mut self, id: u8, contents: Self) {
        self.byte(id);
        self.varint(contents.len());
        self.append(contents);
    }

    pub(super) fn aligned_section(&mut self, id: u8, alignment: u32, contents: Self) {
        self.byte(id | section::IS_ALIGNED);
        self.varint(contents.len());
        self.varint(alignment.into());
        self.align(alignment);
        self.append(contents);
    }
}
