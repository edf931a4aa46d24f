//! A quick way through frames that are laid out exactly as perf prints them.

use super::memo::Memo;
use super::text::hex;

const COLUMNS: usize = 16;

#[derive(Debug)]
pub(super) struct FrameParser(Memo<u128, u64>);

impl Default for FrameParser {
    fn default() -> Self {
        Self(Memo::new(u128::from_ne_bytes([b'0'; COLUMNS]), 0))
    }
}

impl FrameParser {
    /// The frame that `text` starts with, and what follows its line.
    #[inline]
    pub(super) fn parse<'a>(&mut self, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let (columns, rest) = text.strip_prefix(b"\t")?.split_first_chunk()?;
        let rest = rest
            .strip_prefix(b"\n")
            .or_else(|| rest.strip_prefix(b"\r\n"))?;
        let known = self.0.get(u128::from_ne_bytes(*columns));
        Some((known.or_else(|| self.learn(columns))?, rest))
    }

    #[inline(never)]
    fn learn(&mut self, columns: &[u8; COLUMNS]) -> Option<u64> {
        let indent = columns.iter().take_while(|&&byte| byte == b' ').count();
        let address = hex(&columns[indent..])?;
        self.0.insert(u128::from_ne_bytes(*columns), address);
        Some(address)
    }
}
