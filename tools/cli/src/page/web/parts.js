// The tree of parts, which has only those that have been looked at.

const PAGE_SIZE = 256;
const PREVIEW_FIELDS = 6;
const PREVIEW_LENGTH = 60;

/**
 * Sums up each struct of some that lie side by side. What tells them apart comes first: text, then the other
 * values that differ. Constants come not at all.
 * @param {{fields: Facts[]}[]} entries
 */
function previewsOf(entries) {
  const shown = ({ value, count, declaration }) =>
    declaration.shape === 'array' ? `[${count}]` : value.slice(0, PREVIEW_LENGTH).replace(/^\d+ \((0x\w+)\)$/, '$1');
  const values = new Map();
  for (const field of entries.flatMap((entry) => entry.fields)) {
    values.set(field.declaration.source, (values.get(field.declaration.source) ?? new Set()).add(shown(field)));
  }
  const rankOf = ({ value, declaration }) => {
    const differs = values.get(declaration.source).size > 1;
    if (declaration.shape === 'text' && value !== '""') return differs ? 0 : 2;
    return differs ? 1 : 3;
  };
  const tells = ({ declaration }) => !['padding', 'pool'].includes(declaration.shape) && !declaration.traits.includes('constant');
  return entries.map(({ fields }) => {
    const best = fields.filter(tells).sort((a, b) => rankOf(a) - rankOf(b)).slice(0, PREVIEW_FIELDS);
    return best.map((field) => (shown(field) ? `${field.step}: ${shown(field)}` : field.step)).join(', ');
  });
}

/** It has the properties of `Facts` too. */
class Part {
  isOpen = false;
  /** Those of its parts that are open. @type {Set<Part>} */
  opened = new Set();
  #inner;

  /** @param {Model} model @param {Facts} facts @param {?Part} parent @param {number} place @param {string} preview */
  constructor(model, facts, parent, place, preview) {
    Object.assign(this, facts, { model, parent, place, preview, fields: undefined });
    this.path = parent ? joinPath(parent.path, this.step) : '';
    this.depth = parent ? parent.depth + 1 : 0;
    /** The bytes that its range counts in. @type {Space} */
    this.space = parent ? (parent.inner ?? parent.space) : model.file;
    /** The number of its parts, once that is known. */
    this.total = facts.count ?? 0;
    this.pages = new LazyMap(async (page) => this.adopt(await source.parts(this.path, page * PAGE_SIZE, (page + 1) * PAGE_SIZE), page));
  }

  /** The bytes that it decodes to, if it does. @returns {Space | undefined} */
  get inner() {
    return this.decoded && (this.#inner ??= new Space(this.path, this.decoded.size, this.hasParts));
  }

  get label() {
    return this.declaration.shape === 'folded' ? `[${this.index}..=${this.index + this.count - 1}]` : this.step;
  }

  /** Its value, or for an array its length. */
  get text() {
    return this.declaration.shape === 'array' ? counted(this.count, 'element') : this.value;
  }

  /** The parts from the root down to this one. @returns {Part[]} */
  get lineage() {
    const lineage = [];
    for (let part = this; part; part = part.parent) lineage.push(part);
    return lineage.reverse();
  }

  /** @param {{entries: Facts[], total?: number, damages: Damage[]}} answer @param {number} page */
  adopt({ entries, total, damages }, page) {
    this.total = total ?? this.total;
    this.model.addDamages(damages);
    const previews = previewsOf(entries);
    return entries.map((facts, at) => new Part(this.model, facts, this, page * PAGE_SIZE + at, previews[at]));
  }

  /** @param {number} place @returns {Promise<Part | undefined>} */
  async childAt(place) {
    return (await this.pages.get(Math.floor(place / PAGE_SIZE)))[place % PAGE_SIZE];
  }

  /** Padding and unnamed constants share their names, so `start` tells which. @param {string} step @param {number} [start] */
  async child(step, start) {
    if (!this.hasParts) return undefined;
    const index = this.declaration.shape === 'array' ? Number(step.slice(1, -1)) : NaN;
    if (Number.isNaN(index) || !source.isLive) await this.pages.get(0);
    // After a fold, an element's place is less than its index.
    const last = Math.floor(clamp(Number.isNaN(index) ? this.total : index, this.total) / PAGE_SIZE);
    const named = [];
    for (let page = Number.isNaN(index) ? 0 : last; page <= last; page++) {
      named.push(...(await this.pages.get(page)).filter((part) => part.step === step));
    }
    return named.find((part) => part.start === start) ?? named[0];
  }

  /** @param {boolean} isOpen */
  async setOpen(isOpen) {
    if (isOpen && this.hasParts && !(source.isLive && this.declaration.shape === 'array')) await this.pages.get(0);
    this.isOpen = isOpen && this.hasParts;
    this.parent?.opened[this.isOpen ? 'add' : 'delete'](this);
  }

  /** Its rows in the tree, with its own. @returns {number} */
  get rows() {
    return this.isOpen ? [...this.opened].reduce((rows, part) => rows + part.rows - 1, 1 + this.total) : 1;
  }

  /** Its row, once all that hold it are open. @returns {number} */
  get row() {
    if (!this.parent) return 0;
    const above = [...this.parent.opened].filter((part) => part.place < this.place);
    return above.reduce((row, part) => row + part.rows - 1, this.parent.row + 1 + this.place);
  }

  /** Where the part is that has a row, counted from this one's first part. @param {number} row @returns {{holder: Part, place: number}} */
  locate(row) {
    for (const part of [...this.opened].sort((a, b) => a.place - b.place)) {
      if (row <= part.place) break;
      const inside = part.rows - 1;
      if (row <= part.place + inside) return part.locate(row - part.place - 1);
      row -= inside;
    }
    return { holder: this, place: row };
  }
}

/** One version of the file and the spec. */
class Model {
  /** There is none without a spec. @type {?Part} */
  root = null;
  /** @type {Damage[]} */
  damages = [];

  /** @param {object} summary */
  static async load(summary) {
    const model = new Model();
    model.summary = summary;
    model.file = new Space('', summary.size, summary.spec !== null);
    model.addDamages(summary.damages);
    if (summary.spec !== null) {
      const answer = await source.parts('', 0, PAGE_SIZE);
      const root = (model.root = new Part(model, answer.own, null, 0, ''));
      const { fetch } = root.pages;
      root.pages.fetch = async (page) => (page === 0 ? root.adopt(answer, 0) : fetch(page));
      await root.setOpen(true);
    }
    return model;
  }

  /** @param {Damage[]} damages */
  addDamages(damages) {
    for (const damage of damages) {
      if (!this.damages.some((known) => known.path === damage.path)) this.damages.push(damage);
    }
  }

  /** The deepest part on the way to a path, and whether it is the end. @param {string} path @param {number} [start] */
  async follow(path, start) {
    let part = this.root;
    for (const step of stepsOf(path)) {
      const child = await part?.child(step, start);
      if (!child) return { part, isExact: false };
      part = child;
    }
    return { part, isExact: part !== null };
  }

  /** `undefined` until it has been fetched. @param {number} row @returns {Part | undefined} */
  peekRow(row) {
    if (row === 0) return this.root;
    const { holder, place } = this.root.locate(row - 1);
    return holder.pages.peek(Math.floor(place / PAGE_SIZE))?.[place % PAGE_SIZE];
  }

  /** @param {number} row @returns {Promise<Part | undefined>} */
  async atRow(row) {
    if (row === 0) return this.root;
    const { holder, place } = this.root.locate(row - 1);
    return holder.childAt(place);
  }
}

