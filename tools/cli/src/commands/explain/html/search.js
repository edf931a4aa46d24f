
// Finding parts by path.

/** The names and indices of a path, where `[]` and `[*]` are left out. @param {string} path */
function segmentsOf(path) {
  const words = path.match(/\[\d+\]?|[^\s.[\]*]+/g) ?? [];
  return words.map((word) => (word.startsWith('[') ? Number(word.replace(/\D/g, '')) : word));
}

/** The deepest part on the way to a whole path, and whether it is the end. @param {string} path */
function follow(path) {
  let part = 0;
  for (const segment of segmentsOf(path)) {
    const isWanted = (child) =>
      declarationOf(child).shape === 'element' ? places[child] === segment : declarationOf(child).name === segment;
    let child = part + 1;
    while (child < afters[part] && !isWanted(child)) child = afters[child];
    if (child >= afters[part]) return { part, isExact: false };
    part = child;
  }
  return { part, isExact: true };
}

/**
 * The parts whose paths end like the query. Names may be partial and indices left out, so `rec.hash`
 * finds `records[7].hash`.
 * @param {string} query
 */
function findParts(query) {
  const kinds = page.parts.declarations;
  const isElement = page.declarations.map(({ shape }) => shape === 'element');
  const tests = segmentsOf(query.toLowerCase()).map((segment) => {
    if (typeof segment === 'number') return (part) => isElement[kinds[part]] && places[part] === segment;
    const fits = page.declarations.map(({ shape, name }) => shape !== 'element' && name.toLowerCase().includes(segment));
    return (part) => fits[kinds[part]];
  });
  const last = tests.pop();
  tests.reverse();
  const isUnder = (part) =>
    tests.every((test) => {
      do part = parents[part];
      while (part > 0 && isElement[kinds[part]] && !test(part));
      return part > 0 && test(part);
    });
  const found = [];
  for (let part = 1; last && part < partCount; part++) {
    if (last(part) && isUnder(part)) found.push(part);
  }
  return found;
}
