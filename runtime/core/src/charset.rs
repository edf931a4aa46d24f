//! Character sets from before Unicode.

/// A legacy character set in which ASCII stands for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset(&'static Definition);

#[derive(Debug, PartialEq, Eq)]
struct Definition {
    /// How a spec spells it.
    name: &'static str,
    /// What an error says was expected.
    description: &'static str,
    /// `None` for code page 437, which the Encoding Standard leaves out.
    standard: Option<&'static encoding_rs::Encoding>,
}

/// The characters of the bytes from 128 up in code page 437.
const UPPER_437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                         └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// No character takes more bytes.
pub(crate) const LONGEST: usize = 4;

macro_rules! charsets {
    ($($constant:ident $name:literal $description:literal $standard:expr;)*) => {
        impl Charset {
            $(
                #[doc = $description]
                pub const $constant: Self = Self(&Definition {
                    name: $name,
                    description: concat!($description, " text"),
                    standard: $standard,
                });
            )*

            /// The one that a spec spells so.
            pub fn named(name: &str) -> Option<Self> {
                [$(Self::$constant),*].into_iter().find(|charset| charset.0.name == name)
            }
        }
    };
}

charsets! {
    CP437 "cp437" "code page 437" None;
    CP866 "cp866" "code page 866" Some(&encoding_rs::IBM866_INIT);
    CP874 "cp874" "code page 874" Some(&encoding_rs::WINDOWS_874_INIT);
    CP1250 "cp1250" "code page 1250" Some(&encoding_rs::WINDOWS_1250_INIT);
    CP1251 "cp1251" "code page 1251" Some(&encoding_rs::WINDOWS_1251_INIT);
    CP1252 "cp1252" "code page 1252" Some(&encoding_rs::WINDOWS_1252_INIT);
    CP1253 "cp1253" "code page 1253" Some(&encoding_rs::WINDOWS_1253_INIT);
    CP1254 "cp1254" "code page 1254" Some(&encoding_rs::WINDOWS_1254_INIT);
    CP1255 "cp1255" "code page 1255" Some(&encoding_rs::WINDOWS_1255_INIT);
    CP1256 "cp1256" "code page 1256" Some(&encoding_rs::WINDOWS_1256_INIT);
    CP1257 "cp1257" "code page 1257" Some(&encoding_rs::WINDOWS_1257_INIT);
    CP1258 "cp1258" "code page 1258" Some(&encoding_rs::WINDOWS_1258_INIT);
    ISO8859_2 "iso8859_2" "ISO 8859-2" Some(&encoding_rs::ISO_8859_2_INIT);
    ISO8859_5 "iso8859_5" "ISO 8859-5" Some(&encoding_rs::ISO_8859_5_INIT);
    ISO8859_7 "iso8859_7" "ISO 8859-7" Some(&encoding_rs::ISO_8859_7_INIT);
    ISO8859_15 "iso8859_15" "ISO 8859-15" Some(&encoding_rs::ISO_8859_15_INIT);
    KOI8_R "koi8_r" "KOI8-R" Some(&encoding_rs::KOI8_R_INIT);
    KOI8_U "koi8_u" "KOI8-U" Some(&encoding_rs::KOI8_U_INIT);
    MAC_ROMAN "mac_roman" "Mac OS Roman" Some(&encoding_rs::MACINTOSH_INIT);
    SHIFT_JIS "shift_jis" "Shift-JIS" Some(&encoding_rs::SHIFT_JIS_INIT);
    EUC_JP "euc_jp" "EUC-JP" Some(&encoding_rs::EUC_JP_INIT);
    EUC_KR "euc_kr" "EUC-KR" Some(&encoding_rs::EUC_KR_INIT);
    GBK "gbk" "GBK" Some(&encoding_rs::GBK_INIT);
    GB18030 "gb18030" "GB 18030" Some(&encoding_rs::GB18030_INIT);
    BIG5 "big5" "Big5" Some(&encoding_rs::BIG5_INIT);
}

impl Charset {
    pub(crate) fn description(self) -> &'static str {
        self.0.description
    }

    /// The character that `bytes` start with, and the bytes that it takes. One that the set can read
    /// and cannot write counts as none, since whatever is read must be writable.
    pub(crate) fn first(self, bytes: &[u8]) -> Option<(char, usize)> {
        let (character, size) = self.decode_first(bytes)?;
        self.encode(character, &mut [0; LONGEST])?;
        Some((character, size))
    }

    /// The bytes that the first character takes, or 1 if there is none.
    pub(crate) fn first_size(self, bytes: &[u8]) -> usize {
        self.decode_first(bytes).map_or(1, |(_, size)| size)
    }

    fn decode_first(self, bytes: &[u8]) -> Option<(char, usize)> {
        let &lead = bytes.first()?;
        let Some(upper) = lead.checked_sub(0x80) else {
            return Some((lead.into(), 1));
        };
        let Some(standard) = self.0.standard else {
            return Some((UPPER_437.chars().nth(upper.into())?, 1));
        };
        (1..=bytes.len().min(LONGEST)).find_map(|size| {
            let mut units = [0; 2 * LONGEST];
            let (result, _, written) = standard
                .new_decoder_without_bom_handling()
                .decode_to_utf16_without_replacement(&bytes[..size], &mut units, true);
            let mut characters = char::decode_utf16(units[..written].iter().copied());
            let character = characters.next()?.ok()?;
            let is_one = result == encoding_rs::DecoderResult::InputEmpty;
            (is_one && characters.next().is_none()).then_some((character, size))
        })
    }

    /// The bytes of a character, unless the set lacks it.
    pub(crate) fn encode(self, character: char, buffer: &mut [u8; LONGEST]) -> Option<&[u8]> {
        let size = match self.0.standard {
            _ if character.is_ascii() => return Some(character.encode_utf8(buffer).as_bytes()),
            None => {
                buffer[0] = 0x80 + UPPER_437.chars().position(|upper| upper == character)? as u8;
                1
            }
            Some(standard) => {
                let text = &mut [0; 4];
                let text = character.encode_utf8(text);
                let mut encoder = standard.new_encoder();
                encoder
                    .encode_from_utf8_without_replacement(text, buffer, true)
                    .2
            }
        };
        // An encoder puts a look-alike in place of a few characters, such as `\` for `¥`.
        let bytes = &buffer[..size];
        (self.decode_first(bytes) == Some((character, size))).then_some(bytes)
    }
}
