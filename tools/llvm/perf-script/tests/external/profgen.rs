//! Every byte of a program's code as a top frame, a branch target and the start of a range.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use bytespec::prelude::*;
use bytespec_formats::elf::{ElfView, SegmentType};

use crate::{output_of, tool};

/// A jump table, indirect and tail calls, a lock prefix, a system call, a trap and AVX-512.
const SOURCE: &str = r#"
    #include <stdio.h>
    int bump(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST); }
    int tail(int (*f)(int *), int *p) { if (!p) __builtin_trap(); return f(p); }
    void kernel(void) { __asm__ volatile("nop; nop; syscall; pause; rep ret"); }
    __attribute__((target("avx512f"))) void scale(float *v) { for (int i = 0; i < 64; i++) v[i] *= 3; }
    int pick(int x) {
        switch (x) {
        case 0: return puts("a"); case 1: return getchar() + 1; case 2: return putchar(x) * 3;
        case 3: return bump(&x); case 4: kernel(); default: return 9;
        }
    }
    int main(int count, char **words) { return pick(count); }
"#;

fn code_addresses(binary: &Path) -> Range<u64> {
    let bytes = fs::read(binary).unwrap();
    let segments = ElfView::from_bytes(&bytes).unwrap().segments().unwrap();
    let code = segments
        .iter()
        .find(|segment| segment.r#type() == SegmentType::Load && segment.flags().execute())
        .unwrap();
    code.address()..code.address() + code.file_size()
}

fn probing_trace(addresses: Range<u64>) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let mut trace = String::new();
    for address in addresses {
        writeln!(trace, "{}\n\t{address:16x}", random.u32(1..1000)).unwrap();
        for distance in 0..24 {
            write!(trace, " {:#x}/{address:#x}/P/-/-/0 ", address + distance).unwrap();
        }
        trace.push('\n');
    }
    trace
}

#[test]
fn counters_equal_llvm_profgens_however_the_program_is_built() {
    let folder = tempfile::tempdir().unwrap();
    let [source, binary, trace, expected] =
        ["probe.c", "probe", "trace", "expected"].map(|name| folder.path().join(name));
    fs::write(&source, SOURCE).unwrap();
    for flags in [
        "-O2 -g",
        "-O0 -gdwarf-4 -no-pie -fcf-protection -Wl,-z,ibtplt",
        "-O2 -g -gz=zlib -fuse-ld=lld",
        "-O2 -g -gsplit-dwarf -ffunction-sections",
        "-O2 -gline-tables-only -fbasic-block-sections=all",
        "-O2 -g -fpseudo-probe-for-profiling",
        "-O2",
    ] {
        output_of(
            Command::new("clang-22")
                .current_dir(&folder)
                .args(flags.split(' '))
                .args([&source, Path::new("-o"), &binary]),
        );
        fs::write(&trace, probing_trace(code_addresses(&binary))).unwrap();
        output_of(
            Command::new("llvm-profgen-22")
                .current_dir(&folder)
                .args(["--skip-symbolization", "--ignore-stack-samples"])
                .args(["--binary=probe", "--perfscript=trace", "--output=expected"]),
        );
        let expected = fs::read_to_string(&expected).unwrap();
        assert!(expected.lines().count() > 500, "{flags}");
        let counters = output_of(tool("counters", &trace).arg("--binary").arg(&binary));
        let difference = counters
            .lines()
            .zip(expected.lines())
            .skip(1)
            .find(|(a, b)| a != b);
        assert!(counters == expected, "{flags}: {difference:?}");
    }
}
