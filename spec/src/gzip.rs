//! gzip files.

use alloc::vec::Vec;

use bytespec::Compressed;

bytespec::include_spec!("gzip.bspec");

impl Gzip {
    /// A file of one member, with no name and no time.
    pub fn new(content: impl Into<Vec<u8>>) -> Self {
        let member = Member {
            system: System::Unknown,
            data: Compressed::new(content),
            ..Default::default()
        };
        Self {
            members: alloc::vec![member],
        }
    }

    /// The content of all members, one after another.
    pub fn content(&self) -> Vec<u8> {
        let parts: Vec<&[u8]> = self
            .members
            .iter()
            .map(|member| &member.data.plain[..])
            .collect();
        parts.concat()
    }
}

impl Member {
    /// Sets or removes the name, and the flag that goes with it.
    pub fn set_name(&mut self, name: Option<&str>) {
        self.flags = self.flags.with_has_name(name.is_some());
        self.name = name.map(Into::into);
    }

    /// Sets or removes the comment, and the flag that goes with it.
    pub fn set_comment(&mut self, comment: Option<&str>) {
        self.flags = self.flags.with_has_comment(comment.is_some());
        self.comment = comment.map(Into::into);
    }
}
