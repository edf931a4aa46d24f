// Where the page gets what it shows: from itself, or from `bytespec explore`. Both answer the same questions.
// A `space` is the path of a part whose decoded bytes are meant, or empty for the file's own.

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let offset = 0; offset < text.length; offset++) bytes[offset] = text.charCodeAt(offset);
  return bytes;
}

class EmbeddedSource {
  isLive = false;
  #summary;
  #outline;
  /** @type {Map<string, Uint8Array>} */
  #spaces = new Map();

  /** @param {{summary: object, base64: string, outline: object}} data */
  constructor({ summary, base64, outline }) {
    this.#summary = { ...summary, version: 0, notices: [], edits: [] };
    this.#outline = new Outline(outline);
    this.#spaces.set('', bytesOf(base64));
  }

  async summary() {
    return this.#summary;
  }

  /** A part, some of its own parts, and their number. @param {string} path @param {number} start @param {number} end */
  async parts(path, start, end) {
    const outline = this.#outline;
    const part = outline.at(path);
    const children = outline.childrenOf(part);
    const entries = children.slice(start, end).map((child) => outline.entryOf(child));
    return { own: outline.factsOf(part), entries, total: children.length, damages: outline.damages };
  }

  /** @param {string} space @param {number} start @param {number} end */
  async bytes(space, start, end) {
    if (!this.#spaces.has(space)) this.#spaces.set(space, bytesOf(this.#outline.factsOf(this.#outline.at(space)).decoded.base64));
    return this.#spaces.get(space).subarray(start, end);
  }

  /** @param {string} space @param {number} start @param {number} end */
  async claims(space, start, end) {
    return this.#outline.claims(this.#outline.at(space), space, start, end);
  }

  /** @param {Query} query */
  async find(query) {
    return findParts(this.#outline, query);
  }
}

class LiveSource {
  isLive = true;

  /** Text in reply is the reason for a refusal. @param {string} url @param {unknown} body */
  async #post(url, body) {
    const reply = await fetch(url, { method: 'POST', body: JSON.stringify(body) }).catch(() => {
      throw new Error('`bytespec explore` has ended, so this page can show no more.');
    });
    const type = reply.headers.get('content-type');
    if (type.startsWith('text/')) throw new Error(await reply.text());
    return type === 'application/json' ? reply.json() : new Uint8Array(await reply.arrayBuffer());
  }

  /** One of the questions in `api.rs`. @param {string} ask @param {object} details */
  ask(ask, details = {}) {
    return this.#post('api', { ask, ...details });
  }

  /** Resolves once there is another version. @param {number} version */
  change(version) {
    return this.#post('changes', version);
  }

  summary() {
    return this.ask('summary');
  }

  /** The number of an array's elements is known already. @param {string} path @param {number} start @param {number} end */
  async parts(path, start, end) {
    const outline = new Outline(await this.ask('parts', { path, start, end }));
    const { damages } = outline;
    // The spec or the file has just changed.
    if (outline.kinds.length === 0) return { entries: [], total: 0, damages };
    const [own, entries] = [outline.factsOf(0), outline.childrenOf(0).map((child) => outline.entryOf(child))];
    if (own.declaration.shape === 'array') return { own, entries, damages };
    return { own, entries: entries.slice(start, end), total: entries.length, damages };
  }

  /** @param {string} space @param {number} start @param {number} end */
  bytes(space, start, end) {
    return this.ask('bytes', { space, start, end });
  }

  /** @param {string} space @param {number} start @param {number} end */
  async claims(space, start, end) {
    return new Outline(await this.ask('owners', { space, start, end })).claims(0, space, start, end);
  }

  /** @param {Query} query */
  async find(query) {
    return findParts(new Outline(await this.ask('find', { query })), query);
  }
}

const source = ((data) => (data ? new EmbeddedSource(data) : new LiveSource()))(JSON.parse(byId('data').textContent));

/** Things that are fetched once, by number. */
class LazyMap {
  /** A dragged scroll bar passes many that need never be fetched. */
  static MAX_UNDER_WAY = 2;
  #promises = new Map();
  #values = new Map();

  /** @param {(key: number) => Promise<any>} fetch @param {number} capacity */
  constructor(fetch, capacity = Infinity) {
    Object.assign(this, { fetch, capacity });
  }

  /** @param {number} key */
  get(key) {
    if (!this.#promises.has(key)) {
      if (this.#values.size >= this.capacity) {
        const [oldest] = this.#values.keys();
        this.#values.delete(oldest);
        this.#promises.delete(oldest);
      }
      this.#promises.set(key, this.fetch(key).then((value) => this.#values.set(key, value).get(key)));
    }
    return this.#promises.get(key);
  }

  /** The value if it is here. Otherwise the page hears of its arrival. @param {number} key */
  peek(key) {
    if (this.#values.has(key)) return this.#values.get(key);
    const underWay = [...this.#promises.keys()].filter((other) => !this.#values.has(other));
    const next = underWay.length < LazyMap.MAX_UNDER_WAY ? key : underWay[0];
    document.dispatchEvent(new CustomEvent('fetching', { detail: this.get(next) }));
    return undefined;
  }
}

