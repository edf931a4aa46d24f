
// Drawing the tree, the bytes and the details of the selection.

const BYTES_PER_ROW = 16;
const HUES = 6;
/** Deeper parts would be pushed out of sight. */
const MAX_INDENT = 12;

/** @param {string} id */
const byId = (id) => document.getElementById(id);
/** @param {number} number @param {number} digits */
const hex = (number, digits = 1) => number.toString(16).padStart(digits, '0');
/** @param {number} number @param {string} noun */
const counted = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

const state = {
  /** `NONE` while the cursor is on unread bytes. */
  selected: 0,
  cursor: 0,
  isOpen: new Uint8Array(partCount),
  /** The parts that have a row in the tree, in order. @type {number[]} */
  listed: [],
};

/** The part that holds the error, and the bytes that it points at. */
const failure = (() => {
  if (!page.error) return { part: NONE, start: 0, end: 0 };
  const { part } = follow(page.error.path);
  const start = Math.min(page.error.offset, bytes.length);
  const tile = tileAt(start);
  const isField = tile.part === part && tile.start === start;
  return { part, start, end: isField ? Math.min(tile.end, start + BYTES_PER_ROW) : start + 1 };
})();

/** The classes that colour a part, in the tree and in the bytes alike. @param {number} part */
function tintOf(part) {
  if (part === NONE) return 'unread';
  return declarationOf(part).shape === 'padding' ? 'padding' : `tint hue${part % HUES}`;
}

/** @param {number} part */
function valueOf(part) {
  return declarationOf(part).shape === 'folded' ? `${counted(breadth(part), 'element')} folded` : values[part];
}

/** The first values of a closed struct, so that one element can be told from the next. @param {number} part */
function previewOf(part) {
  const shown = [];
  for (let child = part + 1; child < afters[part] && shown.length < 4; child = afters[child]) {
    const value = values[child].replace(/^\d+ \((0x\w+)\)$/, '$1');
    if (declarationOf(child).shape === 'field') shown.push(value ? `${labelOf(child)}: ${value}` : labelOf(child));
  }
  return shown.join(', ');
}

/** A type without its counts and arguments. @param {string} type */
const shortType = (type) => type.replace(/^(\[*)(\w+).*/, (_, open, name) => open + name + ']'.repeat(open.length));

/** @param {number} index */
function treeRow(index) {
  const part = state.listed[index];
  const { shape, type } = declarationOf(part);
  const label = make('span', 'label', make('span', `mark ${tintOf(part)}`), labelOf(part));
  label.style.paddingLeft = `${14 * Math.min(depths[part], MAX_INDENT)}px`;
  const value = valueOf(part) || (state.isOpen[part] ? '' : previewOf(part));
  const row = make('div', 'row', label, make('span', 'value', value), make('span', 'type', shortType(type)));
  row.classList.toggle('quiet', shape === 'padding' || shape === 'folded' || (sizes[part] === 0 && !hasParts(part)));
  row.classList.toggle('failed', part <= failure.part && failure.part < afters[part]);
  row.id = `part-${part}`;
  row.dataset.part = part;
  row.role = 'treeitem';
  row.ariaLevel = depths[part] + 1;
  row.ariaSelected = part === state.selected;
  if (hasParts(part)) row.ariaExpanded = state.isOpen[part] === 1;
  return row;
}

/** Whether a byte is in a part's own range, or belongs to something that the part holds elsewhere. @param {number} part @param {number} offset @param {number} owner */
function covers(part, offset, owner) {
  return (offset >= starts[part] && offset < starts[part] + sizes[part]) || (owner >= part && owner < afters[part]);
}

/** @param {number} offset */
function classesOfByte(offset) {
  const { start, end, part } = tileAt(offset);
  const { selected, cursor } = state;
  const classes = [tintOf(part)];
  if (bytes[offset] === 0) classes.push('zero');
  if (offset === start) classes.push('first');
  if (offset === end - 1) classes.push('last');
  if (offset === cursor) classes.push('cursor');
  if (offset >= failure.start && offset < failure.end) classes.push('failed');
  if (selected === NONE ? cursor >= start && cursor < end : selected > 0 && covers(selected, offset, part)) {
    classes.push(selected === NONE || sizes[selected] > 4 * BYTES_PER_ROW ? 'inside' : 'selected');
  }
  return classes.join(' ');
}

/** @param {number} index */
function hexRow(index) {
  const start = index * BYTES_PER_ROW;
  const [pairs, letters] = [make('span', 'pairs'), make('span', 'letters')];
  for (let offset = start; offset < start + BYTES_PER_ROW; offset++) {
    const byte = bytes[offset];
    if (byte === undefined) {
      const isMissed = offset === failure.start && offset < failure.end;
      pairs.append(isMissed ? make('i', 'failed first last', '??') : make('i', ''));
      continue;
    }
    const classes = classesOfByte(offset);
    const isLetter = byte >= 0x20 && byte < 0x7f;
    const pair = make('i', classes, hex(byte, 2));
    const letter = isLetter ? make('i', classes, String.fromCharCode(byte)) : make('i', `${classes} zero`, '·');
    pair.dataset.offset = letter.dataset.offset = offset;
    pairs.append(pair);
    letters.append(letter);
  }
  return make('div', 'row', make('span', 'offset', hex(start, 8)), pairs, letters);
}

/** Text in which backquotes mark code. @param {string} text */
const prose = (text) => text.split('`').map((piece, index) => (index % 2 ? make('code', '', piece) : piece));

/** @param {string} docs */
function paragraphs(docs) {
  const blocks = docs.trim().split(/\n\s*\n/).filter(Boolean);
  return blocks.map((block) => (/^(\||```|[-*] )/.test(block) ? make('pre', '', block) : make('p', '', ...prose(block))));
}

/** @param {number} start @param {number} size @param {string[]} others */
function showTraits(start, size, others) {
  const traits = [`at 0x${hex(start)} (${start.toLocaleString('en')})`, counted(size, 'byte'), ...others];
  byId('traits').replaceChildren(...traits.filter(Boolean).map((trait) => make('span', '', trait)));
}

/** @param {number} part */
function crumb(part) {
  const button = make('button', '', stepOf(part));
  button.dataset.part = part;
  button.tabIndex = -1;
  return button;
}

function drawDetails() {
  const part = state.selected;
  if (part === NONE) {
    const { start, end } = tileAt(state.cursor);
    byId('path').replaceChildren('unread');
    byId('value').textContent = byId('source').textContent = '';
    byId('docs').replaceChildren(make('p', '', 'No field that was read has these bytes.'));
    return showTraits(start, end - start, []);
  }
  const { type, traits, source, docs } = declarationOf(part);
  byId('path').replaceChildren(...lineageOf(part).slice(part > 0 ? 1 : 0).map(crumb));
  byId('value').textContent = valueOf(part);
  byId('source').textContent = source;
  byId('docs').replaceChildren(...(part === 0 ? [page.about, ...docs] : docs).flatMap(paragraphs));
  showTraits(starts[part], sizes[part], [shortType(type), ...traits]);
}

function drawFrame() {
  document.title = `${page.file} · bytespec`;
  document.body.style.setProperty('--row', `${ROW_HEIGHT}px`);
  byId('file').textContent = page.file;
  byId('summary').textContent = `${counted(bytes.length, 'byte')} · ${page.spec}`;
  const digits = Array.from({ length: BYTES_PER_ROW }, (_, column) => hex(column));
  const heads = (name) => make('span', name, ...digits.map((digit) => make('i', '', digit)));
  byId('columns').append(make('span', 'offset', 'Offset'), heads('pairs'), heads('letters'));
  byId('error').hidden = byId('error-key').hidden = !page.error;
  byId('error').append(...prose(page.error?.message ?? ''));
}

drawFrame();
const tree = new Rows(byId('tree'), treeRow);
const grid = new Rows(byId('hex'), hexRow);
// The details line up with the panes above them.
new ResizeObserver(() => {
  document.body.style.setProperty('--bytes-width', `${byId('bytes').offsetWidth + 1}px`);
}).observe(byId('bytes'));
