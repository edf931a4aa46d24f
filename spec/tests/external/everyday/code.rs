//! WebAssembly, Java's classes and Windows programs.

use super::{class, pe, says, script, shared, wasm};

#[test]
fn node_finds_an_export_under_its_longer_name() {
    wasm(&shared("padded-leb.wasm"));
    let module = script(
        "clang-22 --target=wasm32 -x c -c in -o a.o; wasm-ld-22 --no-entry --allow-undefined --export=seven a.o -o a.wasm; cat a.wasm",
        b"int host(const char *); int seven(void) { return host(\"text\"); }",
    );
    let name = "seven".repeat(30);
    let call = format!(
        "node -e 'const module = new WebAssembly.Module(require(\"fs\").readFileSync(\"in\"));
         console.log(String(new WebAssembly.Instance(module, {{env: {{host: () => 7}}}}).exports.{name}()))'"
    );
    assert_eq!(says(&call, &wasm(&module).replacing("seven", &name)), "7\n");
}

#[test]
fn java_prints_a_longer_string_from_a_pool_with_wide_constants() {
    let source = b"public class A { static long n = 1L << 40; static double d = 0.3;
        public static void main(String[] a) { Runnable r = () -> System.out.print(\"hi\"); r.run(); } }";
    let bytes = script("cp in A.java; javac A.java; cat A.class", source);
    assert_eq!(class(&bytes).all("long"), [1_i64 << 40]);
    assert_eq!(
        says(
            "cp in A.class; java -cp . A",
            &class(&bytes).replacing("hi", "hello")
        ),
        "hello"
    );
}

#[test]
fn imports_and_exports_are_those_of_llvm_readobj() {
    let source = b"__declspec(dllexport) int one(void) { return 1; } __declspec(dllexport) int two(void) { return 2; }";
    let user = "int one(void), two(void); int start(void) { return one() + two(); }";
    for (target, name) in [("i686", "b.exe"), ("x86_64", "b.exe"), ("x86_64", "a.dll")] {
        let commands = format!(
            "cp in a.c; echo '{user}' > b.c; clang-22 --target={target}-windows-msvc -c a.c b.c
             lld-link-22 /dll /noentry /out:a.dll a.o; lld-link-22 /entry:start /subsystem:console /out:b.exe b.o a.lib; cat {name}"
        );
        let bytes = script(&commands, source);
        let file = pe(&bytes);
        let imported = file.all("named").into_iter().map(|symbol| &symbol["name"]);
        let exported = file.json["exports"]["names"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|name| &name["text"]);
        let names: Vec<&str> = imported
            .chain(exported)
            .map(|name| name.as_str().unwrap())
            .collect();
        let listed = says(
            "llvm-readobj-22 --coff-imports in | awk '$1 == \"Symbol:\" { print $2 }'
             llvm-readobj-22 --coff-exports in | awk '$1 == \"Name:\" { print $2 }'",
            &bytes,
        );
        assert!(!names.is_empty());
        assert_eq!(names, listed.lines().collect::<Vec<_>>());
    }
}
