//! The parts of `docs/tutorial.md` that a doctest cannot run. The command's tests run its `console` blocks.

mod wave {
    bytespec::include_spec!("specs/wave.bspec", tests);
}

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

#[test]
fn the_page_shows_the_spec_that_its_examples_include() {
    assert!(TUTORIAL.contains(include_str!("../specs/wave.bspec")));
}

#[test]
fn the_hex_dump_is_of_the_sample() {
    let lines = TUTORIAL
        .lines()
        .skip_while(|&line| line != "```text")
        .skip(1);
    let rows = lines.map_while(|line| line.split("  ").nth(1));
    let bytes: Vec<u8> = rows
        .flat_map(|row| row.split(' '))
        .map(|pair| u8::from_str_radix(pair, 16).unwrap())
        .collect();
    assert_eq!(bytes, include_bytes!("../samples/beep.wav"));
}
