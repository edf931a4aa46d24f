//! The same command on sample profiles, given to `llvm-profdata` and to us, and what clang makes of both.

use std::path::Path;

use crate::common::Scratch;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sampleprof/tests/samples");
    for name in ["inlined", "probes", "contexts", "vtables"] {
        scratch.write(
            name,
            std::fs::read(folder.join(name).with_extension("txt")).unwrap(),
        );
    }
    scratch.write("symbols", "parse\nunused\n");
    scratch.write(
        "fs",
        "f:9:1\n 1.1: 1\n 1.257: 2 g:2\n 1.16641: 3\n 2.67108865: g:3\n  0: 3\n",
    );
    scratch
}

#[test]
fn merges_equal_llvms() {
    let scratch = scratch();
    scratch.llvm("merge --sample inlined --binary -o binary");
    scratch
        .llvm("merge --sample inlined --prof-sym-list=symbols --compress-all-sections -o packed");
    let merges = [
        "inlined binary --weighted-input=3,packed",
        "packed --drop-profile-symbol-list --split-layout --gen-partial-profile",
        "probes --weighted-input=7,probes --compress-all-sections",
        "contexts contexts --use-md5",
        "contexts --sample-trim-cold-context --profile-summary-cutoff-cold=990000",
        "contexts --sample-merge-cold-context --convert-sample-profile-layout=nest --profile-summary-cold-count=3",
        "contexts --function=main.*next --no-function=peek",
        "inlined --convert-sample-profile-layout=flat",
        "inlined --weighted-input=10000000000000000,binary",
        "vtables vtables --extbinary-write-vtable-type-prof",
        "fs --profile-isfs --fs-discriminator-pass=Base",
        "fs --profile-isfs --fs-discriminator-pass=Pass1",
        "fs --profile-isfs --fs-discriminator-pass=Pass3",
        "fs --fs-discriminator-pass=Base",
    ];
    for args in merges {
        let text = format!("merge --sample --text {args}");
        assert_eq!(scratch.ours(&text).ok(), scratch.llvm(&text), "{args}");
        scratch.ours(&format!("merge --sample {args} -o ours")).ok();
        scratch.llvm(&format!("merge --sample {args} -o theirs"));
        let [ours, theirs] = ["ours", "theirs"].map(|file| {
            let sections = scratch.llvm(&format!("show --sample --show-sec-info-only {file}"));
            let flags = sections
                .lines()
                .filter_map(|line| line.split_once("Flags:"));
            (
                scratch.llvm(&format!("merge --sample --text {file}")),
                scratch.llvm(&format!("show --sample --detailed-summary {file}")),
                Vec::from_iter(flags.map(|(_, flags)| flags.to_owned())),
            )
        });
        assert_eq!(ours, theirs, "{args}");
    }
    let limited = "merge --sample --text inlined --output-size-limit=290";
    assert_eq!(scratch.ours(limited).ok(), scratch.llvm(limited));
}

#[test]
fn show_equals_llvms() {
    let scratch = scratch();
    scratch.llvm("merge --sample inlined --prof-sym-list=symbols --use-md5 -o hashed");
    let everything = [
        "",
        "--json",
        "--detailed-summary --hot-func-list",
        "--topn=1",
    ];
    for (file, flags) in [
        ("inlined", &["--function=parse"][..]),
        ("probes", &[]),
        ("contexts", &[]),
        ("vtables", &[]),
        ("hashed", &["--show-sec-info-only", "--show-prof-sym-list"]),
    ] {
        for flags in everything.iter().chain(flags) {
            let args = format!("show --sample {flags} {file}");
            assert_eq!(scratch.ours(&args).ok(), scratch.llvm(&args), "{args}");
        }
    }
}

#[test]
fn clang_finds_each_function() {
    let scratch = Scratch::new();
    let function = |index: usize| {
        format!("int f{index}(int x) {{\n  if (x > 3)\n    return x * x;\n  return 0;\n}}\n")
    };
    scratch.write("main.c", (0..20).map(function).collect::<String>());
    let samples = |index: usize| {
        let count = 7 << index;
        format!(
            "f{index}:{}:{count}\n 1: {count}\n 2: {}\n 3: {index}\n",
            2 * count,
            count - index
        )
    };
    scratch.write("text", (0..20).map(samples).collect::<String>());
    let build = |profile: &str| {
        let args = format!("-O1 -g -S -emit-llvm -o - main.c -fprofile-sample-use={profile}");
        scratch.run("clang-22", &args).ok()
    };
    let expected = build("text");
    assert!(expected.contains(&format!("\"function_entry_count\", i64 {}", 7 << 19)));
    // LLVM's own tool would write the hashes of `hashed` as names, which clang then ignores.
    scratch.llvm("merge --sample text --use-md5 -o hashed");
    for args in [
        "text",
        "text --binary",
        "text --compress-all-sections --split-layout",
        "hashed",
    ] {
        scratch.ours(&format!("merge --sample {args} -o ours")).ok();
        assert!(build("ours") == expected, "{args}");
    }
}

#[test]
fn a_supplement_equals_llvms() {
    let scratch = Scratch::new();
    let instrumented = ":ir hot 1 3 9000 500 20 scaled 2 3 2 1 0 1 1 1 1 8:2 idle 3 3 0 0 0 \
                        warm 4 3 0 0 0 a.c;local 5 3 0 0 1 small 6 1 0 unseen 7 3 0 0 0";
    scratch.write("instr", instrumented.replace(' ', "\n"));
    let sampled = "scaled:9000:1\n 1: 4000\n 2: local:5000\n  1: 1\n  2: early:4999\n   0: 4999\n\
                   idle:3000:0\n 1: 3000\nwarm:5:0\n 1: 5\nsmall:3000:0\n 1: 3000\n";
    scratch.write("sampled", sampled);
    for flags in [
        "",
        "--zero-counter-threshold=0.1",
        "--instr-prof-cold-threshold=1",
    ] {
        let merge = format!(
            "merge --text instr --supplement-instr-with-sample=sampled --suppl-min-size-threshold=2 {flags}"
        );
        scratch.ours(&format!("{merge} -o ours")).ok();
        scratch.llvm(&format!("{merge} -o theirs"));
        let [ours, theirs] =
            ["ours", "theirs"].map(|file| String::from_utf8(scratch.read(file)).unwrap());
        assert_eq!(ours, theirs, "{flags}");
        assert_ne!(ours, scratch.llvm("merge --text instr"));
    }
}
