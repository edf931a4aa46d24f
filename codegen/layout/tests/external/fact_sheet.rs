//! The printed tables of the raw profile, against offsets that were measured in real files.

use std::path::Path;

use bytespec_layout::Selection;

/// The rows of the table under a heading, without its head.
fn sheet(heading: &str) -> Vec<Vec<String>> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/formats/instr-profile.md");
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text
        .lines()
        .skip_while(|&line| line != heading)
        .skip_while(|line| !line.starts_with('|'));
    let rows = lines.take_while(|line| line.starts_with('|')).skip(2);
    let cells = |row: &str| {
        row.split('|')
            .skip(1)
            .map(|cell| cell.trim_matches([' ', '*']).to_owned())
            .collect()
    };
    rows.map(cells).collect()
}

fn column(rows: &[Vec<String>], index: usize) -> Vec<u64> {
    let cells = rows
        .iter()
        .flat_map(|row| row[index].split(", "))
        .filter(|cell| !cell.is_empty());
    cells.map(|cell| cell.parse().unwrap()).collect()
}

/// The offsets of the fields in a printed table, and its last line.
fn printed(type_name: &str, params: &[(&str, &str)], skipped: &[&str]) -> (Vec<u64>, String) {
    let spec = crate::bundled("profraw");
    let table = Selection::new(&spec, Some(type_name), params)
        .unwrap()
        .table();
    let rows = table
        .lines()
        .filter(|line| !skipped.iter().any(|name| line.contains(name)));
    let offsets = rows.filter_map(|line| line.split_whitespace().next()?.parse().ok());
    (
        offsets.collect(),
        table.lines().last().unwrap().trim().to_owned(),
    )
}

#[test]
fn the_header_has_the_offsets_of_each_version() {
    let rows = sheet("### Header");
    for (version, index) in [("5", 1), ("7", 2), ("8", 2), ("9", 3), ("10", 4), ("11", 5)] {
        // The first row has the releases.
        let mut offsets = column(&rows[1..], index);
        let size = offsets.pop().unwrap();
        let sizes = format!("used size {size}, allocated size {size}");
        assert_eq!(
            printed("RawHeader", &[("version", version)], &[]),
            (offsets, sizes)
        );
    }
}

#[test]
fn the_data_record_has_the_offsets_of_each_version_and_width() {
    let rows = sheet("### Data record");
    for (version, index) in [("5", 2), ("7", 2), ("8", 2), ("9", 4), ("10", 6), ("11", 8)] {
        for (word, index) in [("8", index), ("4", index + 1)] {
            let mut offsets = column(&rows, index);
            let (stride, end) = (offsets.pop().unwrap(), offsets.pop().unwrap());
            let sizes = format!("used size {end}, allocated size {stride}");
            // The sheet has the counts of sites as one array.
            let skipped = ["(padding)", "size_sites", "vtable_sites"];
            let params = [("version", version), ("word", word)];
            assert_eq!(printed("DataRecord", &params, &skipped), (offsets, sizes));
        }
    }
}
