// All about the selection.

/** The part that the selected one gives the offset of, or else the byte that its number would point to. @returns {Promise<{part?: Part, offset?: number}>} */
async function findTarget() {
  const { selected, space } = state;
  for (const name of selected?.declaration.targets ?? []) {
    const part = await selected.parent.child(name);
    if (part) return { part };
  }
  const offset = Number(selected?.value.match(/^[1-9]\d*(?=$| \(0x)/)?.[0]);
  return selected?.declaration.shape === 'value' && offset < space.size ? { offset } : {};
}

/** @param {?Part} part */
function canEdit(part) {
  if (!source.isLive || !part || part.hasParts || part.isFailed) return false;
  const { shape, traits } = part.declaration;
  return ['value', 'text', 'run'].includes(shape) && part.value !== '()' && !traits.includes('constant') && !traits.includes('derived');
}

/** @param {Part} part */
function crumb(part) {
  const button = make('button', '', part.depth > 1 && !part.declaration.isElement ? `.${part.label}` : part.label);
  button.dataset.depth = part.depth;
  button.tabIndex = -1;
  return button;
}

/** @param {string[]} traits */
const drawTraits = (traits) => byId('traits').replaceChildren(...traits.filter(Boolean).map((trait) => make('span', '', trait)));

/** @param {number} offset */
const placeOf = (offset) => `at 0x${hex(offset)} (${offset.toLocaleString('en')})`;

function drawUnread() {
  const hasSpec = state.model.root !== null;
  byId('path').replaceChildren(hasSpec ? 'unread' : 'no spec yet');
  byId('value').textContent = byId('bits').textContent = byId('source').textContent = '';
  byId('docs').replaceChildren(...(hasSpec ? paragraphs('No field that was read has this byte.') : []));
  drawTraits([placeOf(state.cursor)]);
}

/** @param {Part} part */
async function drawPart(part) {
  const { shape, type, traits, source: line, docs } = part.declaration;
  const whole = part.isAbridged && (await source.parts(part.path, 0, 0)).own;
  byId('path').replaceChildren(...part.lineage.slice(part.parent ? 1 : 0).map(crumb));
  byId('value').textContent = whole ? whole.value : part.text;
  byId('bits').textContent = part.bits ?? '';
  byId('source').textContent = line;
  byId('docs').replaceChildren(...(part.parent ? docs : [state.model.summary.about, ...docs]).flatMap(paragraphs));
  const hasRange = part.size > 0 || (shape !== 'pool' && !part.isFailed);
  drawTraits([...(hasRange ? [placeOf(part.start), counted(part.size, 'byte')] : []), shortType(type), ...traits]);
}

async function drawDetails() {
  const { selected, space, cursor } = state;
  const [target, bytes] = await Promise.all([findTarget(), space.read(cursor, READING_SIZE), selected ? drawPart(selected) : drawUnread()]);
  drawReadings(bytes);
  byId('follow').hidden = !target.part && target.offset === undefined;
  byId('follow').textContent = target.part ? `Go to ${target.part.label}` : `Go to 0x${hex(target.offset ?? 0)}`;
  byId('decode').hidden = !selected?.inner && !space.path;
  byId('decode').textContent = selected?.inner && selected.inner !== space ? 'Decoded bytes' : 'Stored bytes';
  byId('edit').hidden = !canEdit(selected);
}

