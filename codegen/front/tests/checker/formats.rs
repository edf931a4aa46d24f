//! The layouts and plans of specs that are shaped like real formats.

use std::fmt::Write;

use crate::support::{accept, read_plan, write_plan};

fn summary(text: &str) -> String {
    let mut summary = String::new();
    for item in &accept(text).structs {
        let size = match (&item.layout.fixed, &item.layout.stride) {
            (Some(_), _) => "exactly",
            (_, Some(_)) => "by its parameters, at least",
            _ if item.layout.is_open_ended => "open-ended, at least",
            _ => "at least",
        };
        let (name, bytes) = (&item.name.text, item.layout.min_size);
        let (read, write) = (read_plan(item), write_plan(item));
        writeln!(
            summary,
            "{name}: {size} {bytes}\n  read: {read}\n  write: {write}"
        )
        .unwrap();
    }
    summary
}

macro_rules! formats {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let summary = summary(include_str!(concat!("specs/", stringify!($name), ".bspec")));
            insta::assert_snapshot!(summary);
        }
    )*};
}

formats!(archive log raw_profile png gzip zip mo device_tree truetype elf);
