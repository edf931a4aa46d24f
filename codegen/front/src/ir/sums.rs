//! The built-in checksums. A new one is a row here and its code in the runtime.

/// A way to sum bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithm {
    /// How a spec spells it, in either case.
    pub name: &'static str,
    /// What the runtime calls it, unless it is given by `crc`.
    pub runtime: &'static str,
    /// The size of its result.
    pub bytes: u8,
    /// It sums words in the field's byte order.
    pub has_order: bool,
    /// Its result is bytes, not a number.
    pub is_digest: bool,
    /// Its parameters, if it is a CRC that has no code of its own.
    pub crc: Option<Crc>,
    /// It is `extern`, so `runtime` is the path of a Rust type.
    pub is_extern: bool,
}

/// A CRC, in the terms of the public catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crc {
    /// Its number of bits, up to 64.
    pub width: u8,
    /// The polynomial, without its top bit.
    pub poly: u64,
    /// The register at the start.
    pub init: u64,
    /// Each byte goes in with its least significant bit first.
    pub reflect_in: bool,
    /// The register is reversed at the end.
    pub reflect_out: bool,
    /// The result is combined with this by exclusive or.
    pub xor_out: u64,
}

macro_rules! catalogue {
    ($($name:ident)*) => {
        &[$((stringify!($name), {
            let model = crc_catalog::$name;
            Crc {
                width: model.width,
                poly: model.poly as u64,
                init: model.init as u64,
                reflect_in: model.refin,
                reflect_out: model.refout,
                xor_out: model.xorout as u64,
            }
        })),*]
    };
}

const CATALOGUE: &[(&str, Crc)] = catalogue! {
    CRC_3_GSM CRC_3_ROHC CRC_4_G_704 CRC_4_INTERLAKEN CRC_5_EPC_C1G2 CRC_5_G_704 CRC_5_USB
    CRC_6_CDMA2000_A CRC_6_CDMA2000_B CRC_6_DARC CRC_6_G_704 CRC_6_GSM CRC_7_MMC CRC_7_ROHC
    CRC_7_UMTS CRC_8_AUTOSAR CRC_8_BLUETOOTH CRC_8_CDMA2000 CRC_8_DARC CRC_8_DVB_S2 CRC_8_GSM_A
    CRC_8_GSM_B CRC_8_HITAG CRC_8_I_432_1 CRC_8_I_CODE CRC_8_LTE CRC_8_MAXIM_DOW CRC_8_MIFARE_MAD
    CRC_8_NRSC_5 CRC_8_OPENSAFETY CRC_8_ROHC CRC_8_SAE_J1850 CRC_8_SMBUS CRC_8_TECH_3250 CRC_8_WCDMA
    CRC_10_ATM CRC_10_CDMA2000 CRC_10_GSM CRC_11_FLEXRAY CRC_11_UMTS CRC_12_CDMA2000 CRC_12_DECT
    CRC_12_GSM CRC_12_UMTS CRC_13_BBC CRC_14_DARC CRC_14_GSM CRC_15_CAN CRC_15_MPT1327 CRC_16_ARC
    CRC_16_CDMA2000 CRC_16_CMS CRC_16_DDS_110 CRC_16_DECT_R CRC_16_DECT_X CRC_16_DNP CRC_16_EN_13757
    CRC_16_GENIBUS CRC_16_GSM CRC_16_IBM_3740 CRC_16_IBM_SDLC CRC_16_ISO_IEC_14443_3_A CRC_16_KERMIT
    CRC_16_LJ1200 CRC_16_M17 CRC_16_MAXIM_DOW CRC_16_MCRF4XX CRC_16_MODBUS CRC_16_NRSC_5
    CRC_16_OPENSAFETY_A CRC_16_OPENSAFETY_B CRC_16_PROFIBUS CRC_16_RIELLO CRC_16_SPI_FUJITSU
    CRC_16_T10_DIF CRC_16_TELEDISK CRC_16_TMS37157 CRC_16_UMTS CRC_16_USB CRC_16_XMODEM
    CRC_17_CAN_FD CRC_21_CAN_FD CRC_24_BLE CRC_24_FLEXRAY_A CRC_24_FLEXRAY_B CRC_24_INTERLAKEN
    CRC_24_LTE_A CRC_24_LTE_B CRC_24_OPENPGP CRC_24_OS_9 CRC_30_CDMA CRC_31_PHILIPS CRC_32_AIXM
    CRC_32_AUTOSAR CRC_32_BASE91_D CRC_32_BZIP2 CRC_32_CD_ROM_EDC CRC_32_CKSUM CRC_32_ISCSI
    CRC_32_ISO_HDLC CRC_32_JAMCRC CRC_32_MEF CRC_32_MPEG_2 CRC_32_XFER CRC_40_GSM CRC_64_ECMA_182
    CRC_64_GO_ISO CRC_64_MS CRC_64_NVME CRC_64_REDIS CRC_64_WE CRC_64_XZ
};

impl Algorithm {
    /// Every algorithm but those of the catalogue of CRCs.
    pub const ALL: &[Self] = &[
        Self::of_bytes("crc32", "Crc32", 4),
        Self::of_bytes("crc32c", "Crc32c", 4),
        Self::of_bytes("crc16", "Crc16", 2),
        Self::of_bytes("crc16_xmodem", "Crc16Xmodem", 2),
        Self::of_bytes("adler32", "Adler32", 4),
        Self::of_words("internet_sum", "Internet", 2),
        Self::of_bytes("sum8", "Sum8", 1),
        Self::of_words("sum16", "Sum16", 2),
        Self::of_words("sum32", "Sum32", 4),
        Self::of_bytes("xor8", "Xor8", 1),
        // It is cut to the size of any field.
        Self::of_bytes("byte_sum", "ByteSum", 1),
        Self::of_bytes("xxh32", "Xxh32", 4),
        Self::of_bytes("xxh64", "Xxh64", 8),
        Self::digest("md5", "Md5", 16),
        Self::digest("sha1", "Sha1", 20),
        Self::digest("sha256", "Sha256", 32),
    ];

    const fn of_bytes(name: &'static str, runtime: &'static str, bytes: u8) -> Self {
        Self {
            name,
            runtime,
            bytes,
            has_order: false,
            is_digest: false,
            crc: None,
            is_extern: false,
        }
    }

    const fn of_words(name: &'static str, runtime: &'static str, bytes: u8) -> Self {
        Self {
            has_order: true,
            ..Self::of_bytes(name, runtime, bytes)
        }
    }

    const fn digest(name: &'static str, runtime: &'static str, bytes: u8) -> Self {
        Self {
            is_digest: true,
            ..Self::of_bytes(name, runtime, bytes)
        }
    }

    /// The CRC with these parameters.
    pub fn of_crc(crc: Crc) -> Self {
        Self {
            crc: Some(crc),
            ..Self::of_bytes("crc", "", crc.width.div_ceil(8))
        }
    }

    /// The algorithm that a spec spells so.
    pub fn named(name: &str) -> Option<Self> {
        let row = Self::ALL.iter().find(|algorithm| algorithm.name == name);
        row.copied().or_else(|| Self::catalogued(name))
    }

    /// The names of the catalogue's CRCs: `CRC-16/MODBUS` is `crc16_modbus`.
    pub fn catalogue() -> impl Iterator<Item = String> {
        CATALOGUE
            .iter()
            .map(|(name, _)| name.replacen('_', "", 1).to_lowercase())
    }

    fn catalogued(name: &str) -> Option<Self> {
        name.strip_prefix("crc")?;
        let index = Self::catalogue().position(|known| known == name)?;
        Some(Self::of_crc(CATALOGUE[index].1))
    }

    /// The same algorithm in a form that takes a seed, if it has one.
    pub(crate) fn seeded(self) -> Option<Self> {
        match self.name {
            _ if self.is_extern => None,
            "crc32c" => Self::catalogued("crc32_iscsi"),
            "crc16" => Self::catalogued("crc16_arc"),
            "crc16_xmodem" => Self::catalogued(self.name),
            _ => Some(self).filter(|_| !self.is_digest),
        }
    }
}
