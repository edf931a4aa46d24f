//! The codes of mistakes in syntax and loading (1xx), names (2xx) and types (3xx).

pub(crate) const SYNTAX: u16 = 101;
pub(crate) const BAD_LITERAL: u16 = 102;
pub(crate) const TOO_DEEP: u16 = 103;
pub(crate) const REPEATED_CLAUSE: u16 = 104;
pub(crate) const UNREADABLE_FILE: u16 = 105;
pub(crate) const USE_CYCLE: u16 = 106;

pub(crate) const UNKNOWN_TYPE: u16 = 201;
pub(crate) const UNKNOWN_NAME: u16 = 202;
pub(crate) const UNKNOWN_MEMBER: u16 = 203;
pub(crate) const UNKNOWN_FUNCTION: u16 = 204;
pub(crate) const DUPLICATE_NAME: u16 = 205;
pub(crate) const RESERVED_NAME: u16 = 206;
pub(crate) const GENERATED_NAME: u16 = 207;
pub(crate) const NOT_READ_YET: u16 = 208;
pub(crate) const UNAVAILABLE: u16 = 209;
pub(crate) const ITEM_CYCLE: u16 = 210;

pub(crate) const MISMATCH: u16 = 301;
pub(crate) const DOES_NOT_FIT: u16 = 302;
pub(crate) const NOT_CONSTANT: u16 = 303;
pub(crate) const ARITHMETIC: u16 = 304;
pub(crate) const ARGUMENTS: u16 = 305;
pub(crate) const BITS_WIDTH: u16 = 306;
pub(crate) const BAD_ENUM: u16 = 307;
pub(crate) const MISPLACED_TYPE: u16 = 308;
pub(crate) const MISPLACED_CLAUSE: u16 = 309;
pub(crate) const BYTE_ORDER: u16 = 310;
pub(crate) const BAD_RANGE: u16 = 311;
pub(crate) const BAD_CHECKSUM: u16 = 312;
pub(crate) const BAD_POOL: u16 = 313;
pub(crate) const BAD_INLINE: u16 = 314;
pub(crate) const BAD_TRAILER: u16 = 315;
pub(crate) const STRUCT_PARAMETER: u16 = 316;
pub(crate) const TOO_LARGE: u16 = 317;

pub(crate) const BAD_NUMBER: u16 = 654;
pub(crate) const BAD_FORM: u16 = 655;
pub(crate) const ENUM_MISFIT: u16 = 656;

pub(crate) const LOOK_NEEDED: u16 = 701;
pub(crate) const BAD_PEEK: u16 = 702;
pub(crate) const BAD_FRAME: u16 = 703;
pub(crate) const NOT_DERIVED: u16 = 704;
pub(crate) const BAD_CARRY: u16 = 705;

pub(crate) const UNKNOWN_CODEC: u16 = 801;
pub(crate) const BAD_VIA: u16 = 802;
pub(crate) const BAD_CRC: u16 = 803;

pub(crate) const BAD_POINTER: u16 = 901;
pub(crate) const BAD_LOAN: u16 = 902;
pub(crate) const BAD_EXTERN: u16 = 903;
