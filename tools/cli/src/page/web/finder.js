// The search box.

const NO_PARTS = { length: 0, isWhole: true, best: 0 };

const finder = {
  /** The byte or the part that the query spells out, which comes before the other matches. @type {?() => Promise<void>} */
  direct: null,
  found: NO_PARTS,
  at: 0,
  /** The selection before the query was typed, to go back to if nothing fits. @type {?[?Part, number, Space]} */
  origin: null,
};

/** @param {number} step */
async function nextMatch(step) {
  const { direct, found, origin } = finder;
  const length = found.length + (direct ? 1 : 0);
  if (length === 0) return;
  const at = (finder.at = (finder.at + step + length) % length);
  byId('matches').textContent = `${(at + 1).toLocaleString('en')} of ${length.toLocaleString('en')}${found.isWhole ? '' : '+'}`;
  if (direct && at === 0) await direct();
  else {
    const { path, start } = found.at(at - (direct ? 1 : 0));
    await select((await state.model.follow(path, start)).part);
  }
  if (step === 0) finder.origin = origin;
}

/** @param {string} typed */
async function find(typed) {
  const { model, selected, cursor, space } = state;
  const origin = (finder.origin ??= [selected, cursor, space]);
  const offset = offsetOf(typed);
  const query = parseQuery(typed);
  // A path with an index names one part, which a search of a large file might never come to.
  const isPath = typed.includes('[') && !typed.includes('=') && !/\[\*?\]/.test(typed);
  const { part, isExact } = isPath ? await model.follow(typed) : {};
  // The bytes in sight may be others by now, since each letter of the query moves the selection.
  if (offset < origin[2].size) finder.direct = () => selectByte(offset, origin[2]);
  else finder.direct = isExact ? () => select(part) : null;
  const isSpeltOut = isExact || (finder.direct && typed.startsWith('0'));
  finder.found = typed && model.root && !isSpeltOut ? await source.find(query) : NO_PARTS;
  finder.at = finder.direct ? 0 : finder.found.best;
  if (finder.direct || finder.found.length > 0) return nextMatch(0);

  const nothing = finder.found.isWhole ? 'no match' : 'none in the first parts';
  byId('matches').textContent = typed && (offset === undefined ? nothing : 'past the end');
  if (origin[0] !== selected || origin[1] !== cursor) await select(...origin);
}

function forgetMatches() {
  Object.assign(finder, { direct: null, found: NO_PARTS, origin: null });
  byId('matches').textContent = '';
}

/** Steps through the matches, which a change of the file or the spec makes it find anew. @param {number} step */
const stepMatches = (step) => (byId('matches').textContent ? nextMatch(step) : find(byId('search').value.trim()));

document.addEventListener('selected', () => (finder.origin = null));
byId('search').addEventListener('focus', () => act(() => (finder.origin = null)));
byId('search').addEventListener('input', () => {
  const typed = byId('search').value;
  act(() => typed === byId('search').value && find(typed.trim()));
});

