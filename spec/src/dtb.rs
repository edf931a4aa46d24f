//! Flattened device trees.

use alloc::vec::Vec;

bytespec::include_spec!("dtb.bspec");

impl DeviceTree {
    /// The node at a path such as `/cpus/cpu@0`.
    pub fn node(&self, path: &str) -> Option<&Node> {
        names_in(path).try_fold(&self.root, |node, name| {
            node.children().find(|child| child.name == name)
        })
    }

    /// [`node`](Self::node), to change it.
    pub fn node_mut(&mut self, path: &str) -> Option<&mut Node> {
        names_in(path).try_fold(&mut self.root, |node, name| {
            node.items.iter_mut().find_map(|item| match &mut item.body {
                ItemBody::Node(child) if child.name == name => Some(child),
                _ => None,
            })
        })
    }
}

fn names_in(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

impl Node {
    /// The nodes directly under this one.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items.iter().filter_map(|item| match &item.body {
            ItemBody::Node(child) => Some(child),
            _ => None,
        })
    }

    /// Its properties.
    pub fn properties(&self) -> impl Iterator<Item = &Property> {
        self.items.iter().filter_map(|item| match &item.body {
            ItemBody::Property(property) => Some(property),
            _ => None,
        })
    }

    /// The value of the property called `name`.
    pub fn property(&self, name: &str) -> Option<&[u8]> {
        Some(
            &self
                .properties()
                .find(|property| property.name == name)?
                .value,
        )
    }

    /// Changes a property, or adds it after the others. A string needs its terminating zero.
    pub fn set_property(&mut self, name: &str, value: impl Into<Vec<u8>>) {
        let body = ItemBody::Property(Property {
            name: name.into(),
            value: value.into(),
        });
        let is_old =
            |item: &&mut Item| matches!(&item.body, ItemBody::Property(old) if old.name == name);
        if let Some(item) = self.items.iter_mut().find(is_old) {
            item.body = body;
        } else {
            let is_leading = |item: &&Item| matches!(item.token, Token::Property | Token::Nop);
            let index = self.items.iter().take_while(is_leading).count();
            self.items.insert(
                index,
                Item {
                    token: Token::Property,
                    body,
                },
            );
        }
    }
}
