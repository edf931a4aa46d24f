// The pane of bytes.

const NARROW = matchMedia('(max-width: 680px)');
/** A selection of more bytes than this is tinted, so that it does not glare. */
const MAX_BRIGHT = 64;

const bytesPerRow = () => (NARROW.matches ? 8 : 16);

/** Whether a byte in sight is in a part's own range, or belongs to something that the part holds elsewhere. @param {Part} part @param {number} offset */
function covers(part, offset) {
  if (!part.parent || part.space !== state.space) return false;
  if (offset >= part.start && offset < part.start + part.size) return true;
  return part.hasParts && isWithin(state.space.peekOwner(offset)?.path ?? '', part.path);
}

/** @param {number} offset @param {number} byte */
function classesOfByte(offset, byte) {
  const { selected, cursor, space, mark, model } = state;
  const owner = space.peekOwner(offset);
  const isUnread = owner === null && model.root && (space === model.file || selected?.inner !== space || selected.hasParts);
  const classes = [owner?.tint ?? (isUnread ? 'unread' : 'plain')];
  if (byte === 0) classes.push('zero');
  if (offset === owner?.start) classes.push('first');
  if (offset + 1 === owner?.end) classes.push('last');
  if (offset === cursor) classes.push('cursor');
  if (mark && space === model.file && offset >= mark.start && offset < mark.end) classes.push('failed');
  if (selected ? covers(selected, offset) : offset === cursor) classes.push(selected?.size > MAX_BRIGHT ? 'inside' : 'selected');
  return classes.join(' ');
}

/** Whether the bytes in sight end where more were due. */
function endsEarly() {
  const { mark, space, model } = state;
  return mark !== null && space === model.file && (mark.damage.isCut || mark.start >= space.size);
}

/** @param {number} index */
function hexRow(index) {
  const { space } = state;
  const start = index * bytesPerRow();
  const [pairs, letters] = [make('span', 'pairs'), make('span', 'letters')];
  for (let offset = start; offset < start + bytesPerRow(); offset++) {
    const byte = offset < space.size ? space.peekByte(offset) : undefined;
    if (byte === undefined) {
      pairs.append(offset === space.size && endsEarly() ? make('i', 'failed first last', '??') : make('i', ''));
      continue;
    }
    const classes = classesOfByte(offset, byte);
    const isLetter = byte >= 0x20 && byte < 0x7f;
    const pair = make('i', classes, hex(byte, 2));
    const letter = isLetter ? make('i', classes, String.fromCharCode(byte)) : make('i', `${classes} zero`, '·');
    pair.dataset.offset = letter.dataset.offset = offset;
    pairs.append(pair);
    letters.append(letter);
  }
  // A leading zero tells the search that an offset is hexadecimal.
  return make('div', 'row', make('span', 'offset', hex(start, offsetDigits())), pairs, letters);
}

const offsetDigits = () => Math.max(8, hex(state.space.size).length + 1);

const grid = new Rows(byId('hex'), hexRow);

/** Fits the pane to the bytes in sight. */
function layOutGrid() {
  const { space } = state;
  const digits = Array.from({ length: bytesPerRow() }, (_, column) => hex(column));
  const heads = (name) => make('span', name, ...digits.map((digit) => make('i', '', digit)));
  byId('columns').replaceChildren(make('span', 'offset', 'Offset'), heads('pairs'), heads('letters'));
  byId('bytes').style.setProperty('--digits', offsetDigits());
  byId('space').hidden = !space.path;
  byId('space').replaceChildren(...prose(`The ${counted(space.size, 'byte')} that \`${space.path}\` decodes to`));
  grid.resize(Math.ceil((space.size + endsEarly()) / bytesPerRow()));
}

