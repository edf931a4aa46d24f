// What the bytes at the cursor would be as each common type.

/** The longest is a varint. */
const READING_SIZE = 10;

/** The shortest digits that give the same `f32`. @param {number} number */
function shortestF32(number) {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(number.toPrecision(digits));
    if (Math.fround(short) === number) return short;
  }
  return Number(number.toPrecision(9));
}

/** Each has a name, a size and a way to read it in either byte order. @type {[string, number, (view: DataView, isLittle: boolean) => unknown][]} */
const ORDERED_TYPES = [
  ['u16', 2, (view, isLittle) => view.getUint16(0, isLittle)],
  ['i16', 2, (view, isLittle) => view.getInt16(0, isLittle)],
  ['u32', 4, (view, isLittle) => view.getUint32(0, isLittle)],
  ['i32', 4, (view, isLittle) => view.getInt32(0, isLittle)],
  ['u64', 8, (view, isLittle) => view.getBigUint64(0, isLittle)],
  ['i64', 8, (view, isLittle) => view.getBigInt64(0, isLittle)],
  ['f32', 4, (view, isLittle) => shortestF32(view.getFloat32(0, isLittle))],
  ['f64', 8, (view, isLittle) => view.getFloat64(0, isLittle)],
  ['time', 4, (view, isLittle) => new Date(1000 * view.getUint32(0, isLittle)).toISOString().slice(0, 19).replace('T', ' ')],
];

/** @param {Uint8Array} bytes */
function leb128(bytes) {
  const own = bytes.slice(0, bytes.findIndex((byte) => byte < 0x80) + 1);
  return own.length ? own.reduceRight((number, byte) => (number << 7n) | BigInt(byte & 0x7f), 0n) : '';
}

/** @param {Uint8Array} bytes */
function firstCharacter(bytes) {
  const [character] = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  if (character === '\ufffd') return '';
  return `U+${hex(character.codePointAt(0), 4).toUpperCase()} ${/[\p{C}\p{Z}]/u.test(character) ? '' : character}`.trim();
}

/** @param {Uint8Array} bytes */
function drawReadings(bytes) {
  const view = new DataView(bytes.buffer);
  const cell = (name, value) => {
    const element = make('td', '', String(value));
    element.dataset.reading = name;
    return element;
  };
  const pair = (left, right) => make('tr', '', ...[left, right].flatMap(([name, value]) => [make('th', '', name), cell(name, value)]));
  const rows = bytes.length === 0 ? [] : [
    pair(['u8', bytes[0]], ['i8', view.getInt8(0)]),
    ...ORDERED_TYPES.filter(([, size]) => size <= bytes.length).map(([name, , read]) =>
      pair([`${name} le`, read(view, true)], [`${name} be`, read(view, false)])),
    pair(['leb128', leb128(bytes)], ['utf8', firstCharacter(bytes)]),
    make('tr', '', make('th', '', 'bits'), cell('bits', bytes[0].toString(2).padStart(8, '0'))),
  ];
  const caption = bytes.length > 0 ? `The bytes at 0x${hex(state.cursor)} as` : 'There are no more bytes.';
  byId('readings').replaceChildren(make('caption', '', caption), ...rows);
}

