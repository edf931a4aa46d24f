// Opening the page, and following the changes that the server tells of.

/** The page opens with whole levels of the tree, while they come to no more rows than this. */
const FIRST_ROWS = 60;

/** Opens the parts that were open before, and new ones while they fit, outermost first. @param {Model} model */
async function unfold(model) {
  const queue = model.root ? [...(await model.root.pages.get(0))] : [];
  for (const part of queue) {
    // The runs of a `bits` value are in its own row already.
    if (!GROUPS.includes(part.declaration.shape) || queue.length >= FIRST_ROWS) continue;
    if (state.folds.get(part.path) === false || queue.length + part.total > FIRST_ROWS) continue;
    const children = part.hasParts ? await part.pages.get(0) : [];
    if (queue.length + part.total > FIRST_ROWS) continue;
    await setOpen(part, true);
    queue.push(...children);
  }
  for (const [path, isOpen] of [...state.folds]) {
    const { part, isExact } = isOpen ? await model.follow(path) : {};
    if (isExact) await part.setOpen(true);
  }
}

/** @param {object} summary */
async function load(summary) {
  const model = await Model.load(summary);
  await unfold(model);
  const mark = model.damages.length > 0 ? await markOf(model, model.damages[0]) : null;
  return { model, mark };
}

async function start() {
  const { model, mark } = await load(await source.summary());
  Object.assign(state, { model, mark, space: model.file });
  byId('tree').focus();
  await (mark && !location.hash ? selectDamage() : followAddress());
}

/** Shows the latest version, at the same part or else at the same byte, and scrolled as before. */
async function refresh() {
  const summary = await source.summary();
  if (summary.version === state.model.summary.version) return;
  const { model, mark } = await load(summary);
  const { selected, cursor } = state;
  const space = (state.space.path && (await model.follow(state.space.path)).part?.inner) || model.file;
  const same = selected && (await model.follow(selected.path, selected.start));
  const isSame = same?.isExact && [same.part.space, same.part.inner].includes(space);
  const moved = isSame && same.part.space === space ? same.part.start + clamp(cursor - selected.start, same.part.size) : cursor;
  const part = isSame ? same.part : await partAt(model, space, clamp(cursor, space.size));
  const top = state.model.root && tree.count > 0 ? state.model.peekRow(tree.top) : undefined;
  const newTop = top && (await model.follow(top.path, top.start));
  // With these at hand, the panes do not go blank in between.
  await Promise.all([space.read(grid.top * bytesPerRow(), 1), space.ownerOf(grid.top * bytesPerRow())]);

  await place(part, clamp(moved, space.size), space);
  Object.assign(state, { model, mark, trouble: '' });
  forgetMatches();
  await drawSelection();
  if (newTop?.isExact && newTop.part.lineage.slice(0, -1).every((holder) => holder.isOpen)) tree.scrollTo(newTop.part.row);
  if (!isSame) track(writeAddress());
}

async function followChanges() {
  for (let version = state.model.summary.version; ; ) {
    // A browser gives up a long wait. If the server has ended, the next question shows that.
    await source.change(version).catch(() => {});
    ({ version } = await source.summary());
    await act(refresh);
  }
}

/** What the panes wait for. */
const awaited = new WeakSet();

document.addEventListener('fetching', ({ detail: arrival }) => {
  if (awaited.has(arrival)) return;
  awaited.add(arrival);
  track(
    arrival.then(() => {
      tree.draw();
      grid.draw();
      drawFrame();
    }),
  );
});

act(start).then(() => source.isLive && state.model && followChanges().catch((error) => track(Promise.reject(error))));
