use std::path::PathBuf;

use bytespec::prelude::*;
use bytespec_formats::dtb::DeviceTree;
use serde_json::json;

use crate::engines::Engines;
use crate::json;
use crate::support::{assert_unchanged, installed, judge, run, sample};

fn files() -> Vec<PathBuf> {
    let mut files = installed(&["qemu-system-data"], b"\xd0\x0d\xfe\xed");
    files.extend(["dtb/board.dtb", "dtb/v16-padded.dtb"].map(sample));
    files
}

fn source(bytes: &[u8]) -> String {
    judge(&["dtc", "-I", "dtb", "-O", "dts", "{}"], bytes)
}

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged("dtb", &files());
}

#[test]
fn what_dtc_writes_with_other_options_is_read() {
    let engines = Engines::new("dtb").unwrap();
    for path in files() {
        for option in [
            "--sort",
            "--reserve=3",
            "--space=65536",
            "--align=64",
            "--out-version=16",
        ] {
            let bytes = run(
                "dtc",
                &["-I", "dtb", "-O", "dtb", option, path.to_str().unwrap()],
            );
            assert_eq!(
                source(&engines.rewrite(&bytes).unwrap()),
                source(&bytes),
                "{option}"
            );
        }
    }
}

#[test]
fn a_property_is_added() {
    for path in files() {
        let bytes = std::fs::read(path).unwrap();
        let mut tree = DeviceTree::from_bytes(&bytes).unwrap();
        let index = tree.root.properties().count();
        tree.root.set_property("owner", b"the lab\0");
        let through_json = json::edit("dtb", &bytes, |file| {
            let property = json!({"name": "owner", "value": json::hex(b"the lab\0")});
            let item = json!({"token": "Property", "body": {"property": property}});
            json::array(&mut file["root"]["items"]).insert(index, item);
        });
        assert_eq!(through_json, tree.to_bytes().unwrap());

        tree.node_mut("/cpus/cpu@0")
            .unwrap()
            .set_property("turbo", []);
        let after = source(&tree.to_bytes().unwrap());
        let added = ["\towner = \"the lab\";\n", "\t\t\tturbo;\n"];
        assert!(added.iter().all(|line| after.contains(line)), "{after}");
        assert_eq!(
            after.replace(added[0], "").replace(added[1], ""),
            source(&bytes)
        );
    }
}
