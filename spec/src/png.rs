//! PNG images.

use bytespec::{Error, Result};

bytespec::include_spec!("png.bspec");

const LONGEST_KEYWORD: usize = 79;

impl Png {
    /// The image's size and form, from the first chunk.
    pub fn header(&self) -> Option<&Header> {
        match &self.chunks.first()?.body {
            ChunkBody::Header(header) => Some(header),
            _ => None,
        }
    }

    /// Adds a text chunk before the last chunk: `tEXt` if the text is Latin-1, and else `iTXt`.
    ///
    /// # Errors
    ///
    /// Fails unless the keyword is 1 to 79 printable Latin-1 characters, with single spaces between
    /// its words, and the text has no zero.
    pub fn add_text(&mut self, keyword: &str, text: &str) -> Result<()> {
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|letter| matches!(letter, '!'..='~' | '¡'..='ÿ'))
        };
        if keyword.chars().count() > LONGEST_KEYWORD || !keyword.split(' ').all(is_word) {
            let expected = "a keyword of 1 to 79 printable Latin-1 characters";
            return Err(Error::invalid(expected, format_args!("{keyword:?}")));
        }
        if text.contains('\0') {
            return Err(Error::invalid(
                "text with no zero",
                format_args!("{text:?}"),
            ));
        }
        let (keyword, is_latin1) = (keyword.into(), text.chars().all(|letter| letter <= 'ÿ'));
        let (r#type, body) = if is_latin1 {
            (
                ChunkType::Text,
                ChunkBody::Text(Text {
                    keyword,
                    text: text.into(),
                }),
            )
        } else {
            let content = InternationalTextContent::Text(text.into());
            let text = InternationalText {
                keyword,
                content,
                ..Default::default()
            };
            (
                ChunkType::InternationalText,
                ChunkBody::InternationalText(text),
            )
        };
        self.chunks
            .insert(self.chunks.len().saturating_sub(1), Chunk { r#type, body });
        Ok(())
    }
}
