//! pcap and pcapng.

use super::{pcap, pcapng, says, shared};

#[test]
fn lengths_checksums_and_pointers_follow_a_name_that_grows() {
    for (read, name) in [
        (pcap as fn(&[u8]) -> super::File, "dns.pcap"),
        (pcapng, "dns.pcapng"),
    ] {
        let bytes = shared(name);
        let label = read(&bytes).all("labels")[0][0]["text"]
            .as_str()
            .unwrap()
            .to_owned();
        let longer = format!("{label}-and-more");
        let show = "tcpdump -r - -n -t -vvv < in 2>&1";
        let (before, after) = (
            says(show, &bytes),
            says(show, &read(&bytes).replacing(&label, &longer)),
        );
        assert_eq!(
            after.matches(&longer).count(),
            before.matches(&format!("{label}.")).count(),
            "{after}"
        );
        assert_eq!(
            after.matches("sum ok").count(),
            before.matches("sum ok").count(),
            "{after}"
        );
        assert!(
            !["bad", "BAD", "[|"].iter().any(|flaw| after.contains(flaw)),
            "{after}"
        );
    }
}

#[test]
fn a_checksum_that_the_network_card_would_fill_in_is_kept() {
    assert!(
        pcap(&shared("zero-ip-checksum.pcap"))
            .all("checksum")
            .contains(&&0.into())
    );
}
