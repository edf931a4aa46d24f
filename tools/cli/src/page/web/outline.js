// The parts that `stream.rs` has written: all of a file's, or those that a server was asked for.

/**
 * @typedef {{shape: string, isElement: boolean, name: string, ordinal: number, type: string, source: string,
 *   docs: string[], traits: string[], targets: string[]}} Declaration
 * @typedef {{message: string, path: string, offset: number, isCut: boolean}} Damage
 * @typedef {{count?: number, bits?: string, decoded?: {size: number, base64: ?string}, isFailed?: boolean,
 *   isAbridged?: boolean}} Notes
 * @typedef {Notes & {declaration: Declaration, step: string, index: number, start: number, size: number,
 *   value: string, hasParts: boolean}} Facts
 * @typedef {{path: string, start: number, end: number, rank: number, tint: string}} Claim
 */

const NONE = -1;
const HUES = 6;
const GROUPS = ['struct', 'array', 'match'];

/** The classes that colour a part, in the tree and in the bytes alike. @param {Facts} facts */
function tintOf({ declaration, index, isFailed }) {
  if (isFailed) return 'broken';
  return declaration.shape === 'padding' ? 'padding' : `tint hue${(declaration.ordinal + index) % HUES}`;
}

/** A part is a number here, and comes before the parts that it holds. There may be millions, so they are in columns. */
class Outline {
  kinds = [];
  starts = [];
  sizes = [];
  values = [];
  parents = [];
  /** The first part after all that a part holds. */
  afters = [];
  /** Each element's index. */
  indices = [];
  /** @type {Map<number, Notes>} */
  notes = new Map();

  /** @param {{stream: any[], declarations: Declaration[], damages: Damage[], isWhole: boolean}} json */
  constructor({ stream, declarations, damages, isWhole }) {
    Object.assign(this, { declarations, damages, isWhole });
    for (let at = 0, open = NONE, nextIndex = 0; at < stream.length; ) {
      const item = stream[at++];
      if (typeof item === 'object') {
        if ('index' in item) this.indices[open] = item.index;
        else this.notes.set(open, { ...this.notes.get(open), ...item });
      } else if (item < 0) {
        this.sizes[open] = -1 - item;
        this.afters[open] = this.kinds.length;
        const { isElement, shape } = this.declarationOf(open);
        nextIndex = isElement ? this.indices[open] + (shape === 'folded' ? this.notes.get(open).count : 1) : 0;
        open = this.parents[open];
      } else {
        this.parents.push(open);
        this.starts.push(stream[at++]);
        this.values.push(stream[at++]);
        this.indices.push(nextIndex);
        this.sizes.push(0);
        this.afters.push(0);
        open = this.kinds.push(item) - 1;
        nextIndex = 0;
      }
    }
  }

  /** @param {number} part @returns {Declaration} */
  declarationOf(part) {
    return this.declarations[this.kinds[part]];
  }

  /** What a part adds to its holder's path. @param {number} part */
  stepOf(part) {
    const { isElement, name } = this.declarationOf(part);
    return isElement ? `[${this.indices[part]}]` : name;
  }

  /** @param {number} part @param {number} root @param {string} rootPath */
  pathOf(part, root = 0, rootPath = '') {
    const steps = [];
    for (; part > root; part = this.parents[part]) steps.push(this.stepOf(part));
    return steps.reduceRight(joinPath, rootPath);
  }

  /** @param {number} part */
  childrenOf(part) {
    const children = [];
    for (let child = part + 1; child < this.afters[part]; child = this.afters[child]) children.push(child);
    return children;
  }

  /** The part at a path that is known to be there. @param {string} path */
  at(path) {
    return stepsOf(path).reduce((part, step) => {
      const children = this.childrenOf(part);
      const isWanted = (child) => this.stepOf(child) === step;
      const guess = children[Number(step.slice(1, -1))];
      return guess !== undefined && isWanted(guess) ? guess : children.find(isWanted);
    }, 0);
  }

  /** @param {number} part @returns {Facts} */
  factsOf(part) {
    const [declaration, notes] = [this.declarationOf(part), this.notes.get(part)];
    const isEmpty = declaration.shape === 'array' && notes.count === 0;
    return {
      ...notes,
      declaration,
      step: this.stepOf(part),
      index: this.indices[part],
      start: this.starts[part],
      size: this.sizes[part],
      value: this.values[part],
      hasParts: this.afters[part] > part + 1 || (GROUPS.includes(declaration.shape) && !isEmpty),
    };
  }

  /** With the facts of a struct's own parts, to sum it up by. @param {number} part @returns {Facts & {fields: Facts[]}} */
  entryOf(part) {
    const isSummed = ['struct', 'match'].includes(this.declarationOf(part).shape);
    return { ...this.factsOf(part), fields: isSummed ? this.childrenOf(part).map((child) => this.factsOf(child)) : [] };
  }

  /**
   * The innermost parts that have any of some bytes, of those in which the parts of `root` lie.
   * @param {number} root @param {string} rootPath @param {number} start @param {number} end @returns {Claim[]}
   */
  claims(root, rootPath, start, end) {
    const claims = [];
    for (let part = root + 1; part < this.afters[root]; ) {
      const { shape, traits } = this.declarationOf(part);
      if (GROUPS.includes(shape) && !this.notes.get(part)?.decoded) {
        part++;
        continue;
      }
      const [from, to] = [this.starts[part], this.starts[part] + this.sizes[part]];
      if (Math.max(from, start) < Math.min(to, end)) {
        // The shortest says most about a byte. A pool gets only what is left.
        const rank = shape === 'pool' ? Number.MAX_VALUE : to - from + (traits.includes('pinned') ? 0.5 : 0);
        claims.push({ path: this.pathOf(part, root, rootPath), start: from, end: to, rank, tint: tintOf(this.factsOf(part)) });
      }
      part = this.afters[part];
    }
    return claims;
  }
}

