// Bytes with the parts that own them, a block at a time.

const BLOCK_SIZE = 4096;
const MAX_BLOCKS = 64;

/** The bytes of the file, or those that a part decodes to. */
class Space {
  /** @param {string} path @param {number} size @param {boolean} hasParts */
  constructor(path, size, hasParts) {
    Object.assign(this, { path, size });
    const range = (block) => [block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE];
    this.bytes = new LazyMap((block) => source.bytes(path, ...range(block)), MAX_BLOCKS);
    this.owners = new LazyMap(async (block) => {
      const [start, end] = range(block);
      const owners = new Array(BLOCK_SIZE).fill(null);
      for (const claim of hasParts ? await source.claims(path, start, end) : []) {
        for (let at = Math.max(claim.start, start) - start; at < Math.min(claim.end, end) - start; at++) {
          if (!owners[at] || claim.rank < owners[at].rank) owners[at] = claim;
        }
      }
      return owners;
    }, MAX_BLOCKS);
  }

  /** `undefined` until it has been fetched. @param {number} offset @returns {number | undefined} */
  peekByte(offset) {
    return this.bytes.peek(Math.floor(offset / BLOCK_SIZE))?.[offset % BLOCK_SIZE];
  }

  /** Likewise, and `null` for a byte that no part has. @param {number} offset @returns {Claim | null | undefined} */
  peekOwner(offset) {
    return this.owners.peek(Math.floor(offset / BLOCK_SIZE))?.[offset % BLOCK_SIZE];
  }

  /** @param {number} offset @returns {Promise<Claim | null>} */
  async ownerOf(offset) {
    return (await this.owners.get(Math.floor(offset / BLOCK_SIZE)))[offset % BLOCK_SIZE];
  }

  /** Up to a block's size of bytes. @param {number} offset @param {number} count */
  async read(offset, count) {
    const blocks = new Set([offset, offset + count - 1].map((at) => Math.floor(at / BLOCK_SIZE)));
    const pieces = await Promise.all([...blocks].map((block) => this.bytes.get(block)));
    const start = offset % BLOCK_SIZE;
    return Uint8Array.from(pieces.flatMap((piece) => [...piece]).slice(start, start + count));
  }
}

