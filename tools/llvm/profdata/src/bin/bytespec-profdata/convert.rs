//! `convert`

use std::path::PathBuf;

use anyhow::Result;

use bytespec_profdata::{ByteOrder, ConvertOptions, convert};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::files::{self, InFile};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A raw profile
    file: PathBuf,
    /// Where to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// 5 for LLVM 11, 7 for 13, 8 for 14 to 17, 9 for 18, 10 for 19 to 22, 11 for 23 [default: the input's]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = PossibleValuesParser::new(["5", "7", "8", "9", "10", "11"]).try_map(|n| n.parse::<u32>()))]
    raw_version: Option<u32>,
    /// The byte order [default: the input's]
    #[arg(long, value_name = "ORDER")]
    endian: Option<Order>,
    /// Leave out the build IDs, for which version 5 has no place
    #[arg(long)]
    drop_binary_ids: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    Little,
    Big,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut options = ConvertOptions::default();
    options.version = args.raw_version;
    options.drop_binary_ids = args.drop_binary_ids;
    options.endian = args.endian.map(|order| match order {
        Order::Little => ByteOrder::Little,
        Order::Big => ByteOrder::Big,
    });
    let converted = convert(&files::read(&args.file)?, &options).in_file(&args.file)?;
    files::write_binary(&args.output, &converted)
}
