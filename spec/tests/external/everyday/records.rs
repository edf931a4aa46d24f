//! Protocol Buffers, MessagePack and SQLite.

use serde_json::Value;

use super::{msgpack, protobuf, says, script, sqlite};
use crate::json::hex;

#[test]
fn a_string_of_a_protocol_buffer_outgrows_one_byte_of_length() {
    let protoc = "echo 'syntax = \"proto3\"; message M { int32 a = 1; string b = 2; double c = 300; }' > m.proto; protoc m.proto";
    let bytes = script(
        &format!("{protoc} --encode=M < in"),
        b"a: -1 b: 'hi' c: 0.5",
    );
    let text = "x".repeat(200);
    let grown = protobuf(&bytes).replacing(&hex(b"hi"), &hex(text.as_bytes()));
    assert_eq!(
        says(&format!("{protoc} --decode=M < in"), &grown),
        format!("a: -1\nb: \"{text}\"\nc: 0.5\n")
    );
}

#[test]
fn a_string_of_a_message_pack_moves_to_each_wider_form() {
    let pack = |text: &str| {
        let value = format!(
            "{{\"k\": [{text}, -1, -200, 2**40, None, True, 0.5, b\"\", msgpack.ExtType(1, b\"ab\"), msgpack.ExtType(1, b\"abc\")]}}"
        );
        script(
            &format!(
                "/usr/bin/python3 -c 'import msgpack, sys; sys.stdout.buffer.write(msgpack.packb({value}))'"
            ),
            b"",
        )
    };
    for size in [31, 32, 256, 65536] {
        assert!(
            msgpack(&pack("\"hi\"")).replacing("hi", &"x".repeat(size))
                == pack(&format!("\"x\" * {size}")),
            "{size}"
        );
    }
}

#[test]
fn the_cells_of_a_database_are_the_rows_of_sqlite3() {
    for settings in [
        "page_size = 512",
        "encoding = 'UTF-16le'",
        "auto_vacuum = full",
    ] {
        let statements = format!(
            "pragma {settings}; create table t(n, s, r, b);
             with recursive c(x) as (select 1 union all select x + 1 from c where x < 400)
             insert into t select (x - 200) * x * x * x, 'é' || x, x + 0.5, null from c;
             create index i on t(s);"
        );
        let bytes = script("sqlite3 d < in; cat d", statements.as_bytes());
        let show =
            |column: &Value| match column["value"].as_object().unwrap().iter().next().unwrap() {
                (arm, _) if arm == "null" => String::new(),
                (arm, _) if arm == "zero" => "0".to_owned(),
                (_, Value::String(text)) => text.clone(),
                (_, text @ Value::Object(_)) => text["text"].as_str().unwrap().to_owned(),
                (_, number) => number.to_string(),
            };
        let file = sqlite(&bytes);
        let cells = file.all("cell").into_iter();
        let rows = cells.filter_map(|cell| {
            Some((
                cell["row_id"].as_u64()?,
                cell["record"]["columns"].as_array()?,
            ))
        });
        let mut rows: Vec<_> = rows.filter(|(_, columns)| columns.len() == 4).collect();
        rows.sort_by_key(|&(id, _)| id);
        let lines: Vec<String> = rows
            .iter()
            .map(|(_, columns)| columns.iter().map(show).collect::<Vec<_>>().join("|"))
            .collect();
        assert_eq!(
            lines,
            says("sqlite3 in 'select * from t'", &bytes)
                .lines()
                .collect::<Vec<_>>(),
            "{settings}"
        );
    }
}
