use bytespec::prelude::*;
use bytespec_formats::png::Png;
use serde_json::json;

use crate::json;
use crate::support::{assert_unchanged, installed, judge};

const MAGIC: &[u8] = b"\x89PNG";

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged("png", &installed(&["adwaita-icon-theme"], MAGIC));
}

#[test]
fn a_text_chunk_is_added() {
    for path in installed(&["adwaita-icon-theme"], MAGIC)
        .iter()
        .step_by(200)
    {
        let bytes = std::fs::read(path).unwrap();
        let mut png = Png::from_bytes(&bytes).unwrap();
        png.add_text("Comment", "a plain remark").unwrap();
        let through_json = json::edit("png", &bytes, |file| {
            let chunks = json::array(&mut file["chunks"]);
            let text = json!({"keyword": "Comment", "text": "a plain remark"});
            chunks.insert(
                chunks.len() - 1,
                json!({"type": "Text", "body": {"text": text}}),
            );
        });
        assert_eq!(through_json, png.to_bytes().unwrap());

        png.add_text("Title", "日本").unwrap();
        let report = judge(&["pngcheck", "-vt", "{}"], &png.to_bytes().unwrap());
        assert!(
            report.contains("a plain remark") && report.contains("chunk iTXt"),
            "{report}"
        );
    }
}
