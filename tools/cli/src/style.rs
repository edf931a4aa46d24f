//! Colour, which is only for a terminal and never under `NO_COLOR`.

use std::fmt::{self, Display};
use std::io;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use bytespec_executor::Leaf;

pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(crate) const HELP: Style = AnsiColor::Cyan.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();
pub(crate) const NAME: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const NUMBER: Style = AnsiColor::Cyan.on_default();
pub(crate) const OLD: Style = AnsiColor::Red.on_default();
pub(crate) const NEW: Style = AnsiColor::Green.on_default();

/// The style of a value.
pub(crate) fn of(leaf: &Leaf<'_>) -> Style {
    match leaf {
        Leaf::Text(_) | Leaf::Bytes(_) | Leaf::Compressed(_) => AnsiColor::Green.on_default(),
        Leaf::Enum { .. } | Leaf::Bits { .. } => AnsiColor::Magenta.on_default(),
        _ => NUMBER,
    }
}

/// Applies styles, or leaves text plain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette {
    is_colored: bool,
}

impl Palette {
    pub(crate) const PLAIN: Self = Self { is_colored: false };

    pub(crate) fn for_stdout() -> Self {
        Self::new(AutoStream::choice(&io::stdout()))
    }

    pub(crate) fn for_stderr() -> Self {
        Self::new(AutoStream::choice(&io::stderr()))
    }

    fn new(choice: ColorChoice) -> Self {
        Self {
            is_colored: choice != ColorChoice::Never,
        }
    }

    pub(crate) fn is_colored(self) -> bool {
        self.is_colored
    }

    pub(crate) fn paint<T: Display>(self, style: Style, text: T) -> Painted<T> {
        Painted(self.is_colored.then_some(style), text)
    }
}

/// Text with a style. A width applies to the text alone.
pub(crate) struct Painted<T>(Option<Style>, T);

impl<T: Display> Display for Painted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(style) = self.0 else {
            return self.1.fmt(f);
        };
        write!(f, "{style}")?;
        self.1.fmt(f)?;
        write!(f, "{style:#}")
    }
}
