// Moving the selection, and keeping the address in step with it.

/** Browsers refuse to change the address many times in a row. */
const ADDRESS_DELAY_MS = 100;
/** The bytes of a damaged field that are marked. */
const MAX_MARKED = 16;

/** @param {Part} part @param {boolean} isOpen */
async function setOpen(part, isOpen) {
  await part.setOpen(isOpen);
  if (part.hasParts) state.folds.set(part.path, isOpen);
}

async function writeAddress() {
  const turn = ++writeAddress.turns;
  await new Promise((resolve) => setTimeout(resolve, ADDRESS_DELAY_MS));
  if (turn !== writeAddress.turns) return;
  const { selected, space, cursor } = state;
  // Several parts may be called `padding` or `_`.
  const isUnnamed = !selected || selected.declaration.shape === 'padding' || selected.step === '_';
  const address = isUnnamed && !space.path ? `0x${hex(cursor)}` : (selected?.path ?? space.path);
  history.replaceState(null, '', address ? `#${address}` : location.href.split('#')[0]);
}
writeAddress.turns = 0;

/** Draws the selection where it is. */
async function drawSelection() {
  const { selected } = state;
  relist();
  layOutGrid();
  if (selected) byId('tree').setAttribute('aria-activedescendant', `row-${selected.row}`);
  else byId('tree').removeAttribute('aria-activedescendant');
  drawFrame();
  await drawDetails();
}

/** Makes a part the selected one, and gives it a row. @param {?Part} part @param {number} cursor @param {Space} space */
async function place(part, cursor, space) {
  for (const holder of part?.lineage.slice(0, -1) ?? []) await setOpen(holder, true);
  Object.assign(state, { selected: part, cursor, space });
}

/** Selects a part and brings it into sight. @param {?Part} part @param {number} cursor @param {Space} space */
async function select(part, cursor = part.start, space = part.space) {
  await place(part, cursor, space);
  state.trouble = '';
  const drawn = drawSelection();
  if (part) tree.reveal(part.row);
  grid.reveal(Math.floor(cursor / bytesPerRow()));
  document.dispatchEvent(new Event('selected'));
  track(writeAddress());
  await drawn;
}

/** The part that has a byte. Decoded bytes that none has are those of what decodes to them. @param {Model} model @param {Space} space @param {number} offset */
async function partAt(model, space, offset) {
  const owner = await space.ownerOf(offset);
  return owner || space.path ? (await model.follow(owner?.path ?? space.path, owner?.start)).part : null;
}

/** @param {number} offset @param {Space} space */
async function selectByte(offset, space = state.space) {
  offset = clamp(offset, space.size);
  await select(await partAt(state.model, space, offset), offset, space);
}

/** The part and the bytes that some damage points at. @param {Model} model @param {Damage} damage */
async function markOf(model, damage) {
  const { part, isExact } = await model.follow(damage.path);
  const { size } = model.file;
  const isField = isExact && !part.hasParts && part.space === model.file;
  // An offset that leads past the end is reported at the place that it counts from, which is intact.
  if (damage.isCut || (isField && part.start >= size)) {
    const start = isField && part.start + part.size === size ? part.start : size;
    return { damage, part, start, end: Math.min(size, start + MAX_MARKED) };
  }
  const start = Math.min(damage.offset, size);
  return { damage, part, start, end: start + (isField && part.start === start ? clamp(part.size - 1, MAX_MARKED) + 1 : 1) };
}

/** Goes to the damage that is pointed at, or from there to the next. */
async function selectDamage() {
  const { model, mark, selected } = state;
  if (model.damages.length === 0) return;
  const at = Math.max(0, model.damages.indexOf(mark?.damage)) + (mark !== null && mark.part === selected);
  state.mark = await markOf(model, model.damages[at % model.damages.length]);
  await select(state.mark.part, state.mark.start, model.file);
}

async function followOffset() {
  const { part, offset } = await findTarget();
  if (part) await select(part);
  else if (offset !== undefined) await selectByte(offset);
}

/** Goes into the bytes that the selection decodes to, or back out of those in sight. */
async function switchBytes() {
  const { selected, space, model } = state;
  if (selected?.inner && selected.inner !== space) await select(selected, 0, selected.inner);
  else if (space.path) await select((await model.follow(space.path)).part);
}

/** An address such as `#entries[3].body` or `#0x40` opens there. */
async function followAddress() {
  const { model } = state;
  const address = location.hash.slice(1).replace(/%5B/gi, '[').replace(/%5D/gi, ']');
  const offset = offsetOf(address);
  if (offset < model.file.size || (!address && !model.root)) return selectByte(offset ?? 0, model.file);
  const { part, isExact } = await model.follow(address);
  if (isExact) return select(part);
  state.trouble = `The link is to \`${address}\`, which this file does not have.`;
  await drawSelection();
}

