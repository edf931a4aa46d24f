//! Taking one value from a buffered stream, and not a byte more.

use std::io::{BufRead, ErrorKind};
use std::vec::Vec;

use crate::arrival::Outlook;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::limits::Limits;
use crate::read::Reader;

/// A value of up to this many bytes is gathered on the stack.
const SMALL: usize = 512;

/// The bytes of a value that did not come in one piece.
struct Gathered {
    small: [u8; SMALL],
    len: usize,
    large: Vec<u8>,
}

impl Gathered {
    fn push(&mut self, bytes: &[u8]) {
        match self.small.get_mut(self.len..self.len + bytes.len()) {
            Some(room) => room.copy_from_slice(bytes),
            None => {
                if self.large.is_empty() {
                    self.large.extend_from_slice(&self.small[..self.len]);
                }
                self.large.extend_from_slice(bytes);
            }
        }
        self.len += bytes.len();
    }

    fn bytes(&self) -> &[u8] {
        self.small.get(..self.len).unwrap_or(&self.large)
    }
}

fn looks_ahead(offset: usize) -> Error {
    let expected = "a type that ends without looking at the bytes after it";
    Error::unsupported(expected, "one that does; read it with `read_each`").at(offset)
}

/// See [`Decode::read_from`](crate::Decode::read_from).
pub(crate) fn read_one<T: Layout>(
    source: &mut (impl BufRead + ?Sized),
    limits: Limits,
    skip: impl Fn(&mut Reader<'_>) -> Result<()>,
    decode: impl Fn(&mut Reader<'_>) -> Result<T>,
) -> Result<T> {
    // The value is read from its own bytes alone, which shows whether it needs any other.
    let exactly = |bytes: &[u8], is_last: bool| {
        let mut reader = Reader::new(bytes, limits);
        let result = reader.field("", &decode);
        match Outlook::after(&reader, &result) {
            _ if result.is_ok() && reader.remaining() > 0 => Err(looks_ahead(reader.position())),
            Outlook::Needs(_) | Outlook::NeedsEnd if !is_last => Err(looks_ahead(bytes.len())),
            _ => result,
        }
    };
    if T::MIN_SIZE == 0 && matches!(Outlook::of::<T>(&[], limits, &skip), Outlook::Ends(_)) {
        return exactly(&[], false);
    }
    let mut gathered = Gathered {
        small: [0; SMALL],
        len: 0,
        large: Vec::new(),
    };
    let mut wanted = T::MIN_SIZE;
    loop {
        let taken = gathered.len;
        let fresh = match source.fill_buf() {
            Ok([]) => return exactly(gathered.bytes(), true),
            Ok(fresh) => fresh,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(Error::from(error).at(taken)),
        };
        // Copying no more than doubles the bytes so far, however large the source's buffer is.
        let most = usize::try_from(wanted)
            .unwrap_or(usize::MAX)
            .max(2 * taken)
            .max(SMALL);
        let fresh = if taken == 0 {
            fresh
        } else {
            &fresh[..fresh.len().min(most - taken)]
        };
        let (count, len) = (fresh.len(), taken + fresh.len());
        if taken > 0 {
            gathered.push(fresh);
        }
        let bytes = if taken == 0 { fresh } else { gathered.bytes() };
        if len as u64 >= wanted {
            wanted = match Outlook::of::<T>(bytes, limits, &skip) {
                Outlook::Ends(size) if size < taken => return Err(looks_ahead(size)),
                Outlook::Ends(size) => {
                    let value = exactly(&bytes[..size], false)?;
                    source.consume(size - taken);
                    return Ok(value);
                }
                Outlook::Broken => return exactly(bytes, true),
                Outlook::NeedsEnd if T::IS_OPEN_ENDED => u64::MAX,
                Outlook::NeedsEnd => len as u64 + 1,
                Outlook::Needs(more) => more.saturating_add(len as u64),
            };
        }
        limits
            .budget(0)
            .spend_memory(len as u64)
            .map_err(|error| error.at(len))?;
        if taken == 0 {
            gathered.push(fresh);
        }
        source.consume(count);
    }
}
