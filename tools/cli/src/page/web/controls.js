// What the mouse and the keys do.

/** @param {number} rows */
async function moveInTree(rows) {
  const { selected, model } = state;
  const part = model.root && (await model.atRow(clamp((selected?.row ?? tree.top) + rows, model.root.rows)));
  if (part) await select(part);
}

/** @param {?Part} part */
async function toggle(part) {
  if (!part?.hasParts) return;
  await setOpen(part, !part.isOpen);
  relist();
}

/** @type {Record<string, (part: ?Part) => unknown>} */
const TREE_KEYS = {
  ArrowUp: () => moveInTree(-1),
  ArrowDown: () => moveInTree(1),
  PageUp: () => moveInTree(-tree.pageSize),
  PageDown: () => moveInTree(tree.pageSize),
  Home: () => moveInTree(-Infinity),
  End: () => moveInTree(Infinity),
  ArrowLeft: (part) => (part?.isOpen ? toggle(part) : part?.parent && select(part.parent)),
  ArrowRight: (part) => (part?.isOpen ? moveInTree(1) : toggle(part)),
  Enter: (part) => (part?.hasParts ? toggle(part) : openEditor()),
  ' ': toggle,
};

/** How far each key moves the cursor. @type {Record<string, () => number>} */
const BYTE_KEYS = {
  ArrowUp: () => -bytesPerRow(),
  ArrowDown: () => bytesPerRow(),
  ArrowLeft: () => -1,
  ArrowRight: () => 1,
  PageUp: () => -bytesPerRow() * grid.pageSize,
  PageDown: () => bytesPerRow() * grid.pageSize,
  Home: () => -Infinity,
  End: () => Infinity,
};

/** @type {Record<string, () => unknown>} */
const PAGE_KEYS = {
  n: () => stepMatches(1),
  N: () => stepMatches(-1),
  e: selectDamage,
  g: followOffset,
  d: switchBytes,
  i: openEditor,
};

const VI_KEYS = { h: 'ArrowLeft', j: 'ArrowDown', k: 'ArrowUp', l: 'ArrowRight' };

function focusSearch() {
  byId('search').focus();
  byId('search').select();
}

/** What a key does where the focus is, if anything. The focus itself moves at once. @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function actionOf({ target, key: pressed, shiftKey }) {
  const queued = (action) => action && (() => act(action));
  if (target === byId('search')) {
    return { Enter: queued(() => stepMatches(shiftKey ? -1 : 1)), Escape: () => byId('tree').focus() }[pressed];
  }
  if (byId('editor').contains(target)) return { Escape: closeEditor }[pressed];
  const key = VI_KEYS[pressed] ?? pressed;
  if (key === '/') return focusSearch;
  if (key in PAGE_KEYS) return queued(PAGE_KEYS[key]);
  if (target === byId('hex')) {
    if (key === 'Tab' && !shiftKey) return () => byId('tree').focus();
    return queued(BYTE_KEYS[key] && (() => selectByte(state.cursor + BYTE_KEYS[key]())));
  }
  const isInTree = target === byId('tree') || target === document.body;
  return isInTree ? queued(TREE_KEYS[key] && (() => TREE_KEYS[key](state.selected))) : undefined;
}

document.addEventListener('keydown', (event) => {
  const action = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? undefined : actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

/** The number in the `data-NAME` of the element under the mouse. @param {MouseEvent} event @param {string} name */
const numberAt = (event, name) => Number(event.target.closest(`[data-${name}]`)?.dataset[name] ?? NONE);

/** @param {MouseEvent} event */
const partUnder = (event) => (numberAt(event, 'row') === NONE ? undefined : state.model.peekRow(numberAt(event, 'row')));

/** Lights up a part in both panes. @param {string | undefined} path @param {(offset: number) => boolean} hasByte */
function hover(path, hasByte) {
  for (const row of tree.window.children) row.classList.toggle('hovered', path !== undefined && row.dataset.path === path);
  for (const cell of grid.window.querySelectorAll('[data-offset]')) {
    cell.classList.toggle('hovered', path !== undefined && hasByte(Number(cell.dataset.offset)));
  }
}

/** Rows are made anew on selection, so a press acts at once, and moves the focus itself. @param {Rows} pane @param {(event: MouseEvent) => void} handle */
function onPress(pane, handle) {
  pane.window.addEventListener('mousedown', (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    pane.scroller.focus();
    handle(event);
  });
  pane.window.addEventListener('mouseleave', () => hover(undefined));
}

onPress(tree, (event) => {
  const part = partUnder(event);
  const isToggled = event.target.matches('.mark') || part === state.selected;
  act(async () => {
    if (part?.model !== state.model) return;
    if (isToggled) await toggle(part);
    await select(part);
  });
});
onPress(grid, (event) => {
  const offset = numberAt(event, 'offset');
  if (offset !== NONE) act(() => selectByte(offset));
});
tree.window.addEventListener('mouseover', (event) => {
  const part = partUnder(event);
  hover(part?.path, (offset) => covers(part, offset));
});
grid.window.addEventListener('mouseover', (event) => {
  const offset = numberAt(event, 'offset');
  const owner = offset === NONE ? null : state.space.peekOwner(offset);
  grid.window.title = owner?.path ?? '';
  hover(owner?.path, (other) => other >= owner.start && other < owner.end);
});
byId('path').addEventListener('click', (event) => {
  const depth = numberAt(event, 'depth');
  if (depth !== NONE) act(() => select(state.selected.lineage[depth]));
});

/** What each button does, by its id. @type {Record<string, () => unknown>} */
const BUTTONS = {
  error: selectDamage,
  follow: followOffset,
  decode: switchBytes,
  edit: openEditor,
  cancel: closeEditor,
  download,
  undo: () => source.ask('undo'),
  check: () => source.ask('check'),
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener('click', () => act(action));
window.addEventListener('hashchange', () => act(followAddress));
NARROW.addEventListener('change', () =>
  act(() => {
    layOutGrid();
    grid.reveal(Math.floor(state.cursor / bytesPerRow()));
  }),
);

