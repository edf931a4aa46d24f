//! tar, ar and git's packs.

use super::{ar, gitpack, says, script, tar};
use crate::json::hex;

#[test]
fn a_file_and_a_long_name_grow_in_each_kind_of_tar() {
    let (long, data) = ("n".repeat(120), "x".repeat(700));
    for (kind, name) in [
        ("gnu", long.as_str()),
        ("pax", &long),
        ("ustar", "short"),
        ("v7", "short"),
    ] {
        let bytes = script(
            &format!("printf hi > {name}; echo last > z; tar --format={kind} -cf - {name} z"),
            b"",
        );
        let grown = tar(&bytes).replacing(&hex(b"hi"), &hex(data.as_bytes()));
        assert_eq!(
            says("tar -xOf in", &grown),
            format!("{data}last\n"),
            "{kind}"
        );
        let longer = if name == long {
            "n".repeat(1200)
        } else {
            "renamed".to_owned()
        };
        assert_eq!(
            says("tar -tf in", &tar(&bytes).replacing(name, &longer)),
            format!("{longer}\nz\n"),
            "{kind}"
        );
    }
}

#[test]
fn a_file_follows_one_with_many_holes() {
    let holes = "for i in $(seq 30); do printf x | dd of=a bs=64k seek=$i status=none; done";
    let bytes = script(
        &format!("{holes}; printf hi > z; tar --format=gnu --sparse -cf - a z"),
        b"",
    );
    assert_eq!(tar(&bytes).all("holes").len(), 1);
    let grown = tar(&bytes).replacing(&hex(b"hi"), &hex(b"hello"));
    assert_eq!(says("tar -xOf in z", &grown), "hello");
}

#[test]
fn a_library_still_links_after_a_member_grows() {
    let library = script(
        "printf hi > a_name_of_more_than_sixteen.txt; echo 'int f(void) { return 7; }' > f.c; gcc -c f.c
         ar rcs l.a a_name_of_more_than_sixteen.txt f.o; cat l.a",
        b"",
    );
    let grown = ar(&library).replacing(&hex(b"hi"), &hex(b"hello"));
    let link = "ar p in a_name_of_more_than_sixteen.txt; cp in l.a
        echo 'int f(void); int main(void) { return f() - 7; }' > m.c; gcc m.c l.a; ./a.out";
    assert_eq!(says(link, &grown), "hello");
}

#[test]
fn later_long_names_are_found_after_an_earlier_one_grows() {
    let (first, second) = (
        "the_first_of_two_long_names",
        "the_second_of_two_long_names",
    );
    let bytes = script(
        &format!("touch {first} {second} short; ar rc l.a {first} short {second}; cat l.a"),
        b"",
    );
    let grown = ar(&bytes).replacing(first, "the_first_of_two_long_names_and_more");
    assert_eq!(
        says("ar t in", &grown),
        format!("{first}_and_more\nshort\n{second}\n")
    );
}

#[test]
fn git_indexes_a_pack_whose_blob_has_grown_between_a_delta_and_its_base() {
    let pack = script(
        "git init -q .; seq 500 > a; seq 499 > b; printf hi > c
         git hash-object -w a c b | git pack-objects -q --stdout --delta-base-offset",
        b"",
    );
    let mut file = gitpack(&pack);
    assert_eq!(file.all("delta").len(), 1);
    // git puts a delta right after its base.
    let entries = file.json["entries"].as_array_mut().unwrap();
    entries.sort_by_key(|entry| entry["kind"] == "OffsetDelta");
    let noise: String = (0..400_u32)
        .map(|index| format!("{:02x}", (index * index * 7 + index / 3) % 251))
        .collect();
    let grown = file.replacing(&hex(b"hi"), &noise);
    let sizes = "git init -q .; git index-pack --stdin < in > /dev/null
        git cat-file --batch-all-objects --batch-check='%(objectsize)' | sort -n";
    assert_eq!(says(sizes, &grown), "400\n1888\n1892\n");
}

#[test]
fn commits_and_trees_of_a_pack_are_fields() {
    let pack = script(
        "git init -q .; git add in; git -c user.name=a -c user.email=a@example.org commit -qm first
         git pack-objects -q --all --stdout < /dev/null",
        b"text",
    );
    let file = gitpack(&pack);
    assert_eq!(file.all("tree")[0][0]["name"], "in");
    assert!(file.all("text")[0].as_str().unwrap().ends_with("\nfirst\n"));
}
