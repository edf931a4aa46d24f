
// What the mouse, the keys and the search box do.

/** The page opens with whole levels of the tree, while they come to no more rows than this. */
const FIRST_ROWS = 60;

/** @param {number} number @param {number} size */
const clamp = (number, size) => Math.max(0, Math.min(number, size - 1));
/** @param {number} part */
const rowOf = (part) => firstAbove(state.listed, part) - 1;

function relist() {
  state.listed = [];
  for (let part = 0; part < partCount; part = state.isOpen[part] ? part + 1 : afters[part]) state.listed.push(part);
  tree.resize(state.listed.length);
}

/** @param {number} part @param {boolean} isOpen */
function setOpen(part, isOpen) {
  state.isOpen[part] = isOpen && hasParts(part);
  relist();
}

/** Selects a part, with the cursor at an offset. @param {number} part @param {number} offset */
function select(part, offset = starts[part]) {
  state.selected = part;
  state.cursor = offset;
  const closed = lineageOf(part).slice(0, -1).filter((holder) => !state.isOpen[holder]);
  for (const holder of closed) state.isOpen[holder] = 1;
  if (closed.length > 0) relist();
  if (part === NONE) tree.draw();
  else tree.reveal(rowOf(part));
  byId('tree').setAttribute('aria-activedescendant', `part-${part}`);
  grid.reveal(Math.floor(offset / BYTES_PER_ROW));
  drawDetails();
}

/** @param {number} offset */
function selectByte(offset) {
  offset = clamp(offset, bytes.length);
  if (bytes.length > 0) select(tileAt(offset).part, offset);
}

function selectError() {
  if (page.error) select(failure.part, failure.start);
}

const search = { found: [], at: 0 };

/** @param {number} step */
function nextMatch(step) {
  const { length } = search.found;
  if (length === 0) return;
  search.at = (search.at + step + length) % length;
  byId('matches').textContent = `${(search.at + 1).toLocaleString('en')} of ${length.toLocaleString('en')}`;
  select(search.found[search.at]);
}

function find() {
  const query = byId('search').value.trim();
  const isOffset = /^(0x[\da-f]+|\d+)$/i.test(query);
  search.found = isOffset ? [] : findParts(query);
  if (isOffset) {
    byId('matches').textContent = Number(query) < bytes.length ? 'offset' : 'past the end';
    return selectByte(Number(query));
  }
  byId('matches').textContent = query && 'no match';
  // A whole path is the best match, and a whole name the next best.
  const name = segmentsOf(query).at(-1);
  const { part, isExact } = follow(query);
  search.at = Math.max(0, search.found.findIndex((found) => (isExact ? found === part : labelOf(found) === name)));
  nextMatch(0);
}

/** @param {number} rows */
function moveInTree(rows) {
  const from = state.selected === NONE ? tree.top : rowOf(state.selected);
  select(state.listed[clamp(from + rows, state.listed.length)]);
}

/** @type {Record<string, (part: number) => void>} */
const TREE_KEYS = {
  ArrowUp: () => moveInTree(-1),
  ArrowDown: () => moveInTree(1),
  PageUp: () => moveInTree(-tree.pageSize),
  PageDown: () => moveInTree(tree.pageSize),
  Home: () => moveInTree(-Infinity),
  End: () => moveInTree(Infinity),
  ArrowLeft: (part) => (state.isOpen[part] ? setOpen(part, false) : select(Math.max(0, parents[part]))),
  ArrowRight: (part) => (state.isOpen[part] ? select(part + 1) : setOpen(part, true)),
  Enter: (part) => setOpen(part, !state.isOpen[part]),
  ' ': (part) => setOpen(part, !state.isOpen[part]),
};

/** How far each key moves the cursor. @type {Record<string, () => number>} */
const BYTE_KEYS = {
  ArrowUp: () => -BYTES_PER_ROW,
  ArrowDown: () => BYTES_PER_ROW,
  ArrowLeft: () => -1,
  ArrowRight: () => 1,
  PageUp: () => -BYTES_PER_ROW * grid.pageSize,
  PageDown: () => BYTES_PER_ROW * grid.pageSize,
  Home: () => -Infinity,
  End: () => Infinity,
};

/** @type {Record<string, () => void>} */
const PAGE_KEYS = {
  '/': () => {
    byId('search').focus();
    byId('search').select();
  },
  n: () => nextMatch(1),
  N: () => nextMatch(-1),
  e: selectError,
};

const VI_KEYS = { h: 'ArrowLeft', j: 'ArrowDown', k: 'ArrowUp', l: 'ArrowRight' };

/** What a key does where the focus is, if anything. @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function actionOf(event) {
  if (event.target === byId('search')) {
    return { Enter: () => nextMatch(event.shiftKey ? -1 : 1), Escape: () => byId('tree').focus() }[event.key];
  }
  const key = VI_KEYS[event.key] ?? event.key;
  if (key in PAGE_KEYS || event.target === byId('error')) return PAGE_KEYS[key];
  if (event.target === byId('hex')) return BYTE_KEYS[key] && (() => selectByte(state.cursor + BYTE_KEYS[key]()));
  return TREE_KEYS[key] && (() => TREE_KEYS[key](Math.max(0, state.selected)));
}

document.addEventListener('keydown', (event) => {
  const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

/** The number in the `data-NAME` of the element under the mouse. @param {MouseEvent} event @param {string} name */
const numberAt = (event, name) => Number(event.target.closest(`[data-${name}]`)?.dataset[name] ?? NONE);

/** Lights up a part in both panes. @param {number} part */
function hover(part) {
  for (const row of tree.window.children) row.classList.toggle('hovered', Number(row.dataset.part) === part);
  for (const cell of grid.window.querySelectorAll('[data-offset]')) {
    const offset = Number(cell.dataset.offset);
    cell.classList.toggle('hovered', part > 0 && covers(part, offset, tileAt(offset).part));
  }
}

/** Rows are made anew on selection, so a press acts at once, and moves the focus itself. @param {Rows} pane @param {(event: MouseEvent) => void} act */
function onPress(pane, act) {
  pane.window.addEventListener('mousedown', (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    pane.scroller.focus();
    act(event);
  });
  pane.window.addEventListener('mouseleave', () => hover(NONE));
}

onPress(tree, (event) => {
  const part = numberAt(event, 'part');
  if (part === NONE) return;
  if (event.target.matches('.mark') || part === state.selected) setOpen(part, !state.isOpen[part]);
  select(part);
});
onPress(grid, (event) => {
  if (numberAt(event, 'offset') !== NONE) selectByte(numberAt(event, 'offset'));
});
tree.window.addEventListener('mouseover', (event) => hover(numberAt(event, 'part')));
grid.window.addEventListener('mouseover', (event) => {
  const offset = numberAt(event, 'offset');
  const part = offset === NONE ? NONE : tileAt(offset).part;
  grid.window.title = part === NONE ? '' : pathOf(part);
  hover(part);
});
byId('path').addEventListener('click', (event) => {
  if (numberAt(event, 'part') !== NONE) select(numberAt(event, 'part'));
});
byId('error').addEventListener('click', selectError);
byId('search').addEventListener('input', find);

/** Opens the groups that fit, outermost first. */
function openFirstRows() {
  const queue = [0];
  for (const part of queue) {
    const children = [];
    for (let child = part + 1; child < afters[part]; child = afters[child]) children.push(child);
    // The runs of a `bits` value are in its own row already.
    const isBits = values[part].startsWith('{');
    if (part > 0 && (isBits || queue.length + children.length > FIRST_ROWS)) continue;
    state.isOpen[part] = children.length > 0;
    for (const child of children) queue.push(child);
  }
  relist();
}

/** A link such as `page.html#entries[3].body` opens at that part. */
function followLink() {
  select(follow(location.hash.slice(1).replace(/%5B/gi, '[').replace(/%5D/gi, ']')).part);
}

window.addEventListener('hashchange', followLink);
grid.resize(Math.ceil(Math.max(bytes.length, failure.end) / BYTES_PER_ROW));
openFirstRows();
if (page.error && !location.hash) selectError();
else followLink();
byId('tree').focus();
