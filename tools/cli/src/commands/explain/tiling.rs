//! Giving each byte of a file to one part, or to none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Bytes that a part says are its own. Pools, shared entries and pinned fields make claims overlap.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub(super) range: Range<usize>,
    pub(super) part: usize,
    pub(super) rank: Rank,
}

/// What makes a claim, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Owned,
    Pinned,
    /// A pool gets only what none of its entries claims.
    Pool,
}

/// Bytes of one part, or with no part, bytes that were not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    pub(super) range: Range<usize>,
    pub(super) part: Option<usize>,
}

/// Covers `0..size` exactly. Where claims overlap, the shortest wins, since it says most about a byte.
pub(super) fn tile(claims: &[Claim], size: usize) -> Vec<Tile> {
    let mut waiting: Vec<&Claim> = claims
        .iter()
        .filter(|claim| !claim.range.is_empty())
        .collect();
    waiting.sort_by_key(|claim| Reverse(claim.range.start));
    let mut active = BinaryHeap::new();
    let mut tiles: Vec<Tile> = Vec::new();
    let mut start = 0;
    while start < size {
        while let Some(Claim { range, part, rank }) =
            waiting.pop_if(|claim| claim.range.start <= start)
        {
            active.push(Reverse((
                (*rank == Rank::Pool, range.len(), *rank),
                *part,
                range.end,
            )));
        }
        while active
            .peek()
            .is_some_and(|&Reverse((.., end))| end <= start)
        {
            active.pop();
        }
        let next = waiting.last().map_or(size, |claim| claim.range.start);
        let (part, end) = match active.peek() {
            Some(&Reverse((_, part, end))) => (Some(part), end.min(next)),
            None => (None, next),
        };
        match tiles.last_mut() {
            Some(last) if last.part == part => last.range.end = end,
            _ => tiles.push(Tile {
                range: start..end,
                part,
            }),
        }
        start = end;
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(claims: &[(Range<usize>, Rank)], size: usize) -> String {
        let claims = claims.iter().cloned().enumerate();
        let claims: Vec<Claim> = claims
            .map(|(part, (range, rank))| Claim { range, part, rank })
            .collect();
        let letters = |tile: Tile| {
            tile.part
                .map_or("?".into(), |part| part.to_string())
                .repeat(tile.range.len())
        };
        tile(&claims, size).into_iter().map(letters).collect()
    }

    #[test]
    fn unclaimed_bytes_have_no_part() {
        assert_eq!(
            owners(&[(3..5, Rank::Owned), (1..2, Rank::Owned)], 6),
            "?1?00?"
        );
    }

    #[test]
    fn the_shortest_claim_wins_and_a_pool_gets_the_rest() {
        let claims = [
            (0..7, Rank::Pool),
            (1..6, Rank::Owned),
            (2..4, Rank::Pinned),
            (3..3, Rank::Owned),
        ];
        assert_eq!(owners(&claims, 7), "0122110");
        assert_eq!(
            owners(
                &[
                    (0..2, Rank::Pool),
                    (0..2, Rank::Pinned),
                    (0..2, Rank::Owned)
                ],
                2
            ),
            "22"
        );
    }
}
