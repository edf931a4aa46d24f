//! The area's fields, decoded from a copy of its bytes.

use bytespec::prelude::*;
use bytespec_formats::rseq::{RseqWithIds, RseqWithSlices};

/// Room for the newest layout. Every older one is a prefix of it.
pub(crate) type AreaBytes = [u8; RseqWithSlices::ALLOCATED_SIZE];

/// What an area held at one moment. A field that the kernel does not keep up is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The thread's CPU. Always a possible one, even while the area is not registered.
    pub cpu_id_start: u32,
    /// The thread's CPU; -1 while the area is not registered, and -2 if registering failed.
    pub cpu_id: i32,
    /// The address of the descriptor of the critical section that the thread is in, or 0.
    pub rseq_cs: u64,
    /// The area's flags.
    pub flags: u32,
    /// The thread's NUMA node.
    pub node_id: Option<u32>,
    /// A small number that no other running thread of the process has.
    pub mm_cid: Option<u32>,
    /// Whether the thread asks for a longer time slice.
    pub slice_request: Option<u8>,
    /// Whether the kernel gave it one.
    pub slice_granted: Option<u8>,
}

impl Snapshot {
    /// Decodes `bytes`, of which the kernel keeps up the first `live_size`.
    pub(crate) fn decode(bytes: &AreaBytes, live_size: usize) -> Self {
        let area = RseqWithSlices::from_bytes(bytes).expect("any bytes of this size are an area");
        let has_ids = live_size >= RseqWithIds::USED_SIZE;
        let has_slices = live_size >= RseqWithSlices::USED_SIZE;
        Self {
            cpu_id_start: area.cpu_id_start,
            cpu_id: area.cpu_id,
            rseq_cs: area.rseq_cs,
            flags: area.flags,
            node_id: has_ids.then_some(area.node_id),
            mm_cid: has_ids.then_some(area.mm_cid),
            slice_request: has_slices.then_some(area.slice_request),
            slice_granted: has_slices.then_some(area.slice_granted),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_past_the_live_size_are_absent() {
        let mut area = RseqWithSlices::default();
        (area.cpu_id, area.mm_cid, area.slice_granted) = (3, 7, 1);
        let bytes: AreaBytes = area.to_bytes().unwrap().try_into().unwrap();
        let fields = |live_size| {
            let snapshot = Snapshot::decode(&bytes, live_size);
            (snapshot.cpu_id, snapshot.mm_cid, snapshot.slice_granted)
        };
        assert_eq!(fields(20), (3, None, None));
        assert_eq!(fields(32), (3, Some(7), None));
        assert_eq!(fields(33), (3, Some(7), Some(1)));
    }
}
