use clap_complete::Shell;

use crate::failure::Result;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec completions bash > ~/.local/share/bash-completion/completions/bytespec
  bytespec completions zsh > ~/.zfunc/_bytespec
  bytespec completions fish > ~/.config/fish/completions/bytespec.fish")]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(super) fn run(&self, mut whole: clap::Command) -> Result {
        // `generate` panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut whole, "bytespec", &mut script);
        Ok(bytespec_output::write("-", script)?)
    }
}
