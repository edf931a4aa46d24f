//! Reading a sample profile.

use anyhow::{Result, bail};
use bytespec_profdata::{ErrorKind, Profile};
use bytespec_sampleprof::ProfileFile;

/// How the discriminators of a sample profile are read.
#[derive(clap::Args)]
#[command(next_help_heading = "Sample profiles")]
pub(crate) struct ReadArgs {
    /// A text or binary input has flow-sensitive discriminators, which an extensible one says itself
    #[arg(long)]
    profile_isfs: bool,
    /// Keep the bits of flow-sensitive discriminators only up to this pass
    #[arg(long, value_name = "PASS", default_value = "PassLast")]
    fs_discriminator_pass: Pass,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
enum Pass {
    Base,
    Pass1,
    Pass2,
    Pass3,
    #[value(name = "PassLast")]
    Last,
}

impl Pass {
    /// The base has eight bits, and each of four passes adds six.
    fn mask(self) -> u32 {
        u32::MAX >> (6 * (Self::Last as u32 - self as u32))
    }
}

impl ReadArgs {
    pub(crate) fn read(&self, bytes: &[u8]) -> Result<ProfileFile> {
        let mut file = match ProfileFile::read(bytes) {
            Err(_) if !ProfileFile::is_sample_profile(bytes) && is_other_profile(bytes) => bail!(
                "unsupported: Unrecognized sample profile encoding format: this is another kind of \
                 profile, which is read without --sample"
            ),
            outcome => outcome?,
        };
        let profile = &mut file.profile;
        profile.flags.flow_sensitive |= self.profile_isfs && file.sections.is_empty();
        let mask = self.fs_discriminator_pass.mask();
        if profile.flags.flow_sensitive && mask != u32::MAX {
            profile.mask_discriminators(mask);
        }
        Ok(file)
    }
}

fn is_other_profile(bytes: &[u8]) -> bool {
    let error = Profile::read(bytes, &[]).err();
    !error.is_some_and(|error| matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Truncated))
}
