// Text and elements. Strings only ever become text nodes, never markup.

/** @param {string} id */
const byId = (id) => document.getElementById(id);
/** @param {number} number @param {number} digits */
const hex = (number, digits = 1) => number.toString(16).padStart(digits, '0');
/** @param {number} number @param {string} noun */
const counted = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
/** The nearest index in a list of `size` items. @param {number} number @param {number} size */
const clamp = (number, size) => Math.max(0, Math.min(number, size - 1));

/** @param {string} tag @param {string} className @param {...(Node|string)} children */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Text in which backquotes mark code. @param {string} text */
const prose = (text) => text.split('`').map((piece, index) => (index % 2 ? make('code', '', piece) : piece));

/** @param {string} docs */
function paragraphs(docs) {
  const blocks = docs.trim().split(/\n\s*\n/).filter(Boolean);
  return blocks.map((block) => (/^(\||```|[-*] )/.test(block) ? make('pre', '', block) : make('p', '', ...prose(block))));
}

/** A type without its counts and arguments. @param {string} type */
const shortType = (type) => type.replace(/^(\[*)(\w+).*/, (_, open, name) => open + name + ']'.repeat(open.length));

/** @param {string} path @param {string} step */
const joinPath = (path, step) => (path && !step.startsWith('[') ? `${path}.${step}` : path + step);

/** Whether a path is that of a part, or of something in it. @param {string} path @param {string} holder */
const isWithin = (path, holder) => !holder || (path.startsWith(holder) && /^([.[]|$)/.test(path.slice(holder.length)));

/** The names and indices of a path, where `[]` and `[*]` are left out. @param {string} path */
const stepsOf = (path) => (path.match(/\[\d+\]?|[^\s.[\]*]+/g) ?? []).map((step) => step.replace(/^\[\d+$/, '$&]'));

