//! The bytes that a part decodes to.

use std::ops::Range;

use bytespec_executor::{Flow, Format, Group, Leaf, Node, Path, Visitor};

/// What the part at `path` inflates to, or the decoded bytes that it is read from.
pub(super) fn decoded(format: &Format, bytes: &[u8], path: &Path) -> Option<Vec<u8>> {
    let mut innermost = Innermost(None);
    // Damage in the decoded bytes is no reason to hide them.
    let _ = format
        .clone()
        .salvaging()
        .browse(bytes, path, 0..0, &mut innermost);
    innermost.0
}

struct Innermost(Option<Vec<u8>>);

impl<'a> Visitor<'a> for Innermost {
    fn enter_decoded(&mut self, _: &Node<'a>, plain: &[u8], _: Range<usize>) -> bool {
        self.0 = Some(plain.to_vec());
        true
    }

    fn enter(&mut self, _: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        Flow::Stop
    }

    fn leaf(&mut self, _: &Node<'a>, leaf: Leaf<'a>, _: Range<usize>) -> Flow {
        if let Leaf::Compressed(data) = leaf {
            self.0 = data.inflate().ok();
        }
        Flow::Stop
    }
}
