// What a search means, and the parts of an outline that fit it.

/** @typedef {{words: string[], text: string, number: ?string, needsBoth: boolean}} Query */

/** The offset that some text spells, if any. One as the page prints them is hexadecimal. @param {string} text */
function offsetOf(text) {
  if (/^(0x[\da-f]+|[1-9]\d*)$/i.test(text)) return Number(text);
  return /^0[\da-f]*$/i.test(text) ? parseInt(text, 16) : undefined;
}

/** `size=5` asks for a name and a value, and plain text for either. @param {string} typed @returns {Query} */
function parseQuery(typed) {
  const [, name, value] = typed.toLowerCase().match(/^([\w.[\]*]*)\s*=\s*(.*)$/) ?? [];
  const text = value ?? typed.toLowerCase();
  const isNumber = /^(-?\d+|0x[\da-f]+)$/.test(text);
  const words = stepsOf(name ?? (isNumber ? '' : text));
  return { words, text, number: isNumber ? String(BigInt(text)) : null, needsBoth: Boolean(name) };
}

/** A number fits only as a whole. @param {Query} query @param {string} value */
function fitsValue({ text, number }, value) {
  if (number === null || value.includes('"')) return value !== '' && value.toLowerCase().includes(text);
  return value.split(/[ ()]/).some((word) => word === number || word === text);
}

/**
 * Tests whether a part's path ends like some words. Names may be partial and indices left out, so `rec.hash`
 * finds `records[7].hash`.
 * @param {Outline} outline @param {string[]} words @returns {(part: number) => boolean}
 */
function pathTest({ declarations, kinds, indices, parents }, words) {
  const isElement = (part) => declarations[kinds[part]].isElement;
  const tests = words.map((word) => {
    if (word.startsWith('[')) return (part) => isElement(part) && `[${indices[part]}]` === word;
    const fits = declarations.map((each) => !each.isElement && each.name.toLowerCase().includes(word));
    return (part) => fits[kinds[part]];
  });
  const last = tests.pop() ?? (() => false);
  tests.reverse();
  return (part) =>
    last(part) &&
    tests.every((test) => {
      do part = parents[part];
      while (part > 0 && isElement(part) && !test(part));
      return part > 0 && test(part);
    });
}

/**
 * The parts that fit, and the place among them of the first whose whole name does.
 * @param {Outline} outline @param {Query} query
 */
function findParts(outline, query) {
  const isNamed = pathTest(outline, query.words);
  const hasValue = (part) => outline.declarationOf(part).shape !== 'padding' && fitsValue(query, outline.values[part]);
  const found = [];
  for (let part = 1; part < outline.kinds.length; part++) {
    if (query.needsBoth ? isNamed(part) && hasValue(part) : isNamed(part) || hasValue(part)) found.push(part);
  }
  return {
    length: found.length,
    isWhole: outline.isWhole,
    best: Math.max(0, found.findIndex((part) => outline.stepOf(part).toLowerCase() === query.words.at(-1))),
    /** @param {number} place */
    at: (place) => ({ path: outline.pathOf(found[place]), start: outline.starts[found[place]] }),
  };
}

