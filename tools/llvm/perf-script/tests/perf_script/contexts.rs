use bytespec_perf_script::{Binary, Contexts, Options};

use crate::{MAPPING, RECURSIVE_SAMPLE, SAMPLE, dropping_external_tops, walk, walk_with_probes};

fn collect(trace: &str, binary: &Binary, options: Options) -> Contexts {
    let trace = format!("{MAPPING}{trace}");
    Contexts::collect(trace.as_bytes(), binary, options)
        .unwrap()
        .0
}

fn names(trace: &str) -> Vec<String> {
    let contexts = collect(trace, &walk(), Options::default());
    let names = contexts
        .iter()
        .map(|(frames, _)| Vec::from_iter(frames).join(" "));
    names.collect()
}

#[test]
fn ranges_are_cut_at_inlined_code_and_recursion_is_folded() {
    assert_eq!(
        collect(RECURSIVE_SAMPLE, &walk(), Options::default()).to_string(),
        "[down:3 @ down]\n  2\n  7f0-7f8:1\n  80e-816:1\n  2\n  7f8->80e:1\n  7fc->7f0:1\n\
         [down:3 @ down:2 @ twice]\n  2\n  819-81b:1\n  82a-82f:1\n  2\n  81b->82a:1\n  82f->7b0:1\n\
         [down:3 @ down:2 @ twice:3 @ leaf]\n  1\n  7b0-7ca:1\n  1\n  7ca->7c0:1\n"
    );
}

#[test]
fn with_probes_a_context_is_the_addresses_of_its_calls() {
    assert_eq!(
        collect(RECURSIVE_SAMPLE, &walk_with_probes(), Options::default()).to_string(),
        "[0x7fc]\n  3\n  7f0-7f8:1\n  80e-81b:1\n  82a-82f:1\n  \
           4\n  7f8->80e:1\n  7fc->7f0:1\n  81b->82a:1\n  82f->7b0:1\n\
         [0x7fc @ 0x82f]\n  1\n  7b0-7ca:1\n  1\n  7ca->7c0:1\n"
    );
}

#[test]
fn a_dropped_sample_leaves_nothing_in_any_context() {
    let branches = " 0x5017e4/0x5017eb/P/-/-/0  0x50181f/0x5017b0/P/-/-/0\n";
    for binary in [walk(), walk_with_probes()] {
        let text = |trace: &str| collect(trace, &binary, dropping_external_tops()).to_string();
        for dropped in [
            format!("9\n\tffffffff\n\t5017d2\n\t501824\n{branches}"),
            format!("9\n\t5017b1\n\t501824\n{branches}"),
            format!("9\n\t5017d2\nnoise\n{branches}"),
            "9\n\t5017d2\n\t501824\n 0x1000/0x2000\n".to_owned(),
            "9\n\t5017d2\n\t501824\n\n".to_owned(),
        ] {
            assert_eq!(
                text(&format!("{SAMPLE}{dropped}{SAMPLE}")),
                text(&format!("2\n{SAMPLE}")),
                "{dropped}"
            );
        }
    }
}

#[test]
fn a_context_ends_at_an_external_frame_or_a_return_address_after_no_call() {
    for outer in ["7f001000", "5017f6"] {
        let trace = format!("\t5017c6\n\t501834\n\t{outer}\n\t501801\n 0x5017ca/0x5017c0\n");
        assert_eq!(names(&trace), ["down:2 twice:3 leaf"]);
    }
}

#[test]
fn before_a_gap_in_the_branches_no_caller_is_known() {
    let trace = "\t5017c6\n\t501834\n 0x5017ca/0x5017c0 0x5017dc/0x5017e6 0x5017ee/0x501824\n";
    assert_eq!(names(trace), ["down:2 twice:3 leaf", "leaf"]);
}

#[test]
fn a_return_to_no_call_adds_no_caller() {
    assert_eq!(
        names("\t5017f6\n\t501801\n 0x5017ee/0x5017f6\n"),
        ["down:3 leaf"]
    );
}

#[test]
fn more_stacks_than_are_kept_at_once_are_one_context() {
    let deep = format!(
        "\t5017c6\n\t501834\n{} 0x5017ca/0x5017c0\n",
        "\t501801\n".repeat(60_000)
    );
    assert_eq!(
        collect(&deep.repeat(2), &walk(), Options::default()).to_string(),
        "[down:3 @ down:2 @ twice:3 @ leaf]\n  0\n  1\n  7ca->7c0:2\n"
    );
}

#[test]
fn a_trace_without_stacks_gives_flat_counters() {
    let contexts = collect(" 0x5017ca/0x5017c0\n", &walk(), Options::default());
    assert_eq!(contexts.to_string(), "0\n1\n7ca->7c0:1\n");
}
