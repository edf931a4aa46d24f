//! The methods that the bundled formats have beside their generated ones.

use bytespec::ErrorKind;
use bytespec::prelude::*;
use bytespec_formats::{dtb, elf, gzip, mo, png, ttf, tzif, zip};

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../generated-tests/samples/", $name)).as_slice()
    };
}

#[test]
fn elf_build_id_that_lacks_its_padding() {
    let mut bytes = sample!("elf/notes-be32-ppc-oddid.elf").to_vec();
    elf::set_build_id(&mut bytes, b"fives").unwrap();
    let error = elf::set_build_id(&mut bytes, b"four").unwrap_err();
    assert_eq!(error.path(), "descriptor");
    assert_eq!(
        elf::ElfView::from_bytes(&bytes).unwrap().build_id(),
        Ok(Some(&b"fives"[..]))
    );
}

#[test]
fn elf_build_id_survives_a_lost_section_table() {
    let bytes = sample!("elf/notes-be32-ppc-oddid.elf");
    let whole = elf::ElfView::from_bytes(bytes).unwrap();
    let cut = elf::ElfView::from_bytes(&bytes[..bytes.len() - 1]).unwrap();
    assert!(cut.sections().is_err() && cut.validate().is_err());
    assert_eq!(cut.build_id(), whole.build_id());
    let header = elf::ElfView::from_bytes(&bytes[..60]).unwrap();
    assert_eq!(header.build_id().unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn elf_sections_and_segments_share_their_bytes() {
    let file = elf::ElfView::from_bytes(sample!("elf/property-le64-x86_64.elf")).unwrap();
    let section = file.section(".note.gnu.property").unwrap().unwrap();
    let mut segments = file.segments().unwrap().iter();
    let segment = segments
        .find(|segment| segment.r#type() == elf::SegmentType::GnuProperty)
        .unwrap();
    assert_eq!(
        file.section_bytes(&section).unwrap().len() as u64,
        section.size()
    );
    assert_eq!(file.section_bytes(&section), file.segment_bytes(&segment));
    assert!(segment.flags().read() && !segment.flags().write());
    assert!(file.section(".note").unwrap().is_none());
}

#[test]
fn png_keywords_are_checked() {
    let mut image = png::Png::from_bytes(sample!("png/chunks.png")).unwrap();
    assert_eq!(image.header().unwrap().color_type, png::ColorType::Indexed);
    let before = image.clone();
    for keyword in ["", " a", "a  b", "a\n", "題", &"a".repeat(80)] {
        assert!(image.add_text(keyword, "text").is_err(), "{keyword:?}");
    }
    assert!(image.add_text("Title", "a\0b").is_err());
    assert_eq!(image, before);
}

#[test]
fn gzip_has_a_member_and_may_end_in_zeros() {
    let file = gzip::Gzip::from_bytes(sample!("gzip/members.gz")).unwrap();
    assert_eq!(file.content(), b"hello, hello, hello, hello\n");
    assert_eq!(
        (file.members[1].name.as_deref(), file.members[1].padding),
        (Some("empty"), 7)
    );
    assert!(gzip::Gzip::from_bytes(b"").is_err());
}

#[test]
fn zip_names_stay_unique() {
    let mut archive = zip::Archive::from_bytes(sample!("zip/plain.zip")).unwrap();
    let before = archive.clone();
    assert!(archive.rename("hello.txt", "empty").is_err());
    assert!(archive.rename("missing", "other").is_err() && archive.remove("missing").is_err());
    assert_eq!(archive, before);
}

#[test]
fn zip_rename_drops_the_field_that_would_override_it() {
    let mut entry = zip::Entry::new("old", "content").unwrap();
    entry.extra = b"AB\x01\0xup\x08\0\x01\0\0\0\0oldCD\0\0".into();
    entry.set_name("größe");
    assert_eq!(entry.extra, b"AB\x01\0xCD\0\0");
    assert!(entry.flags.is_utf8() && entry.member.flags.is_utf8());
}

#[test]
fn zip_content_is_checked() {
    for bytes in [sample!("zip/plain.zip"), sample!("zip/descriptors.jar")] {
        let archive = zip::Archive::from_bytes(bytes).unwrap();
        let mut entry = archive.entry("hello.txt").unwrap().clone();
        assert_eq!(entry.content().unwrap(), b"hello, hello, hello, hello\n");
        entry.crc ^= 1;
        assert_eq!(entry.content().unwrap_err().path(), "crc");
        entry.method = zip::Method::Zstd;
        assert_eq!(entry.content().unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn tzif_transitions_reuse_types_and_respect_32_bits() {
    let mut zone = tzif::TimeZone::from_bytes(sample!("tzif/v2-fat.tzif")).unwrap();
    let before = zone.clone();
    zone.add_transition(1 << 40, -10_800, false, "-03").unwrap();
    assert_eq!(
        (&zone.narrow, &zone.data().types),
        (&before.narrow, &before.data().types)
    );
    assert_eq!(zone.data().transition_times.last(), Some(&(1 << 40)));
    zone.add_transition(1 << 40, 0, false, "MT").unwrap();
    let data = zone.data();
    assert_eq!(data.designations, before.data().designations);
    assert_eq!(
        data.transition_types,
        [&before.data().transition_types[..], &[2]].concat()
    );
    assert_eq!(data.designation(&data.types[2]).unwrap(), "MT");

    let mut old = tzif::TimeZone::from_bytes(sample!("tzif/v1.tzif")).unwrap();
    assert!(old.add_transition(1 << 40, 0, false, "UTC").is_err());
}

#[test]
fn mo_plurals_contexts_and_legacy_text() {
    let catalog = mo::Catalog::from_bytes(sample!("mo/big-templates.mo")).unwrap();
    assert_eq!(
        catalog.translation("one file").unwrap(),
        ["eine Datei", "viele Dateien"]
    );
    assert_eq!(catalog.translation("menu\u{4}Open").unwrap(), ["Öffnen"]);
    assert_eq!(catalog.translation("Open"), None);
    let legacy = mo::Catalog::from_bytes(sample!("mo/latin1-no-hash.mo")).unwrap();
    assert_eq!(
        legacy.translation("Size").unwrap(),
        ["Gr\u{10fff6}\u{10ffdf}e"]
    );
}

#[test]
fn dtb_properties_are_replaced_or_added_before_children() {
    let mut tree = dtb::DeviceTree::from_bytes(sample!("dtb/board.dtb")).unwrap();
    assert_eq!(
        tree.node("/cpus/cpu@0").unwrap().property("dcr-reg"),
        Some(&[1, 2, 3][..])
    );
    assert!(tree.node("/cpu@0").is_none());
    let cpus = tree.node_mut("cpus").unwrap();
    cpus.set_property("new", [1]);
    cpus.set_property("new", [2]);
    assert_eq!(
        (cpus.properties().count(), cpus.property("new")),
        (3, Some(&[2][..]))
    );
    assert_eq!(cpus.items[3].token, dtb::Token::BeginNode);
}

#[test]
fn ttf_names_and_glyphs() {
    let mut font = ttf::Font::from_bytes(sample!("ttf/wedge.ttf")).unwrap();
    assert_eq!(
        ['A', 'B', 'C', '🦀'].map(|character| font.glyph(character)),
        [Some(1), Some(2), None, Some(3)]
    );
    font.set_name(ttf::NameId::Family, "楔").unwrap();
    font.set_name(ttf::NameId::Copyright, "none").unwrap();
    let font = ttf::Font::from_bytes(&font.to_bytes().unwrap()).unwrap();
    assert_eq!(font.name(ttf::NameId::Family), Some("楔"));
    assert_eq!(font.name(ttf::NameId::Copyright), Some("none"));
}
