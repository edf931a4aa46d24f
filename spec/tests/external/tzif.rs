use bytespec::prelude::*;
use bytespec_formats::tzif::TimeZone;

use crate::json;
use crate::support::{assert_unchanged, installed, judge, sample};

/// Noon UT on 15 June 1985.
const TIME: i64 = 487_684_800;

fn transitions(bytes: &[u8]) -> String {
    judge(&["zdump", "-V", "-c", "1985,1986", "{}"], bytes)
}

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged("tzif", &installed(&["tzdata"], b"TZif"));
}

#[test]
fn a_transition_is_added() {
    let zones = [
        "Europe/Berlin",
        "Asia/Jerusalem",
        "America/Nuuk",
        "right/America/New_York",
    ];
    let paths = zones.map(|zone| format!("/usr/share/zoneinfo/{zone}").into());
    for path in paths
        .into_iter()
        .chain([sample("tzif/v1.tzif"), sample("tzif/v2-slim.tzif")])
    {
        let mut zone =
            TimeZone::from_bytes(&std::fs::read::<std::path::PathBuf>(path).unwrap()).unwrap();
        zone.add_transition(TIME, 4500, true, "ODD").unwrap();
        let report = transitions(&zone.to_bytes().unwrap());
        assert!(report.contains("1985 ODD isdst=1 gmtoff=4500"), "{report}");
    }
}

#[test]
fn a_transition_is_added_through_json() {
    let bytes = std::fs::read("/usr/share/zoneinfo/Europe/Berlin").unwrap();
    let edited = json::edit("tzif", &bytes, |file| {
        let times = json::array(&mut file["wide"]["transition_times"]);
        let index = times.partition_point(|time| time.as_i64().unwrap() < TIME);
        times.insert(index, TIME.into());
        let types = &mut file["wide"]["transition_types"];
        let (before, after) = types.as_str().unwrap().split_at(2 * index);
        *types = format!("{before}00{after}").into();
    });
    let report = transitions(&edited);
    assert!(
        report.contains("Jun 15 12:00:00 1985 UT = Sat Jun 15 12:53:28 1985 LMT"),
        "{report}"
    );
}
