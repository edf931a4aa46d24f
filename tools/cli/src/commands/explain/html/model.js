// The file and its parts. A part is a number, and comes before the parts that it holds.

const page = JSON.parse(document.getElementById('data').textContent);
const NONE = -1;

const bytes = (() => {
  const text = atob(page.base64);
  const array = new Uint8Array(text.length);
  for (let offset = 0; offset < text.length; offset++) array[offset] = text.charCodeAt(offset);
  return array;
})();

/** @param {number[]} steps */
function runningSums(steps) {
  const sums = new Int32Array(steps.length);
  for (let i = 0, sum = 0; i < steps.length; i++) sums[i] = sum += steps[i];
  return sums;
}

const { depths, sizes, values } = page.parts;
const partCount = depths.length;
const starts = runningSums(page.parts.steps);
const parents = new Int32Array(partCount);
/** The first part after all that a part holds. */
const afters = new Int32Array(partCount).fill(partCount);
/** A part's place in its parent, which for an element is its index. */
const places = new Int32Array(partCount);

/** @param {number} part */
const declarationOf = (part) => page.declarations[page.parts.declarations[part]];
/** @param {number} part */
const hasParts = (part) => afters[part] > part + 1;
/** The number of elements that a part stands for. @param {number} part */
const breadth = (part) => (declarationOf(part).shape === 'folded' ? Number(values[part]) : 1);

for (let part = 0, open = []; part < partCount; part++) {
  let sibling = NONE;
  while (open.length > depths[part]) afters[(sibling = open.pop())] = part;
  parents[part] = open.at(-1) ?? NONE;
  places[part] = sibling === NONE ? 0 : places[sibling] + breadth(sibling);
  open.push(part);
}

const tileEnds = runningSums(page.tiles.sizes);
const tileParts = runningSums(page.tiles.steps);

/** The first place in a sorted list whose number is above `limit`. @param {ArrayLike<number>} list @param {number} limit */
function firstAbove(list, limit) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (list[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The run of bytes around an offset that has one part, or `NONE` if it is unread. @param {number} offset */
function tileAt(offset) {
  const tile = firstAbove(tileEnds, offset);
  return { start: tileEnds[tile - 1] ?? 0, end: tileEnds[tile], part: tileParts[tile] ?? NONE };
}

/** @param {number} part */
function labelOf(part) {
  const { shape, name } = declarationOf(part);
  if (shape === 'element') return `[${places[part]}]`;
  if (shape === 'folded') return `[${places[part]}..=${places[part] + breadth(part) - 1}]`;
  return name;
}

/** The parts from the root down to this one. @param {number} part */
function lineageOf(part) {
  const lineage = [];
  for (; part !== NONE; part = parents[part]) lineage.push(part);
  return lineage.reverse();
}

/** What a part adds to its parent's path. @param {number} part */
function stepOf(part) {
  const label = labelOf(part);
  return depths[part] > 1 && !label.startsWith('[') ? `.${label}` : label;
}

/** @param {number} part */
const pathOf = (part) => lineageOf(part).slice(1).map(stepOf).join('');
