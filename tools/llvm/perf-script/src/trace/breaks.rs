//! Where lines end: at an LF with any CRs before it, or else at each CR.

/// What a CR means depends on the bytes after it, which may not have been read yet.
#[derive(Debug, Default)]
pub(super) struct LineBreaks {
    /// While the last line's break is open, the CRs that have followed its own.
    further_returns: Option<u64>,
}

impl LineBreaks {
    /// The length of the line that `text` starts with, if its break starts there too.
    #[inline]
    pub(super) fn line_length(&mut self, text: &[u8]) -> Option<usize> {
        let end = memchr::memchr2(b'\n', b'\r', text)?;
        Some(match text[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => {
                self.further_returns = Some(0);
                end + 1
            }
        })
    }

    /// Whether the next text must go to [`finish`](Self::finish).
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.further_returns.is_some()
    }

    /// Gives how many bytes of `text` are line breaks, and how many blank lines have come to light.
    #[cold]
    pub(super) fn finish(&mut self, text: &[u8]) -> (usize, u64) {
        let length = text.iter().take_while(|&&byte| byte == b'\r').count();
        let returns = self.further_returns.take().unwrap_or(0) + length as u64;
        match text.get(length) {
            Some(b'\n') => (length + 1, 0),
            None if length > 0 => {
                self.further_returns = Some(returns);
                (length, 0)
            }
            _ => (length, returns),
        }
    }
}
