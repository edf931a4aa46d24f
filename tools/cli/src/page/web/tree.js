// The pane of fields.

/** Deeper parts would be pushed out of sight. */
const MAX_INDENT = 12;
/** More of a value than a row can show. */
const MAX_ROW_TEXT = 300;

/** @param {number} index */
function treeRow(index) {
  const { model, selected } = state;
  const part = model.peekRow(index);
  if (!part) return make('div', 'row quiet', '…');
  const { shape, type } = part.declaration;
  const label = make('span', 'label', make('span', `mark ${tintOf(part)}`), part.label);
  label.style.setProperty('--depth', Math.min(part.depth, MAX_INDENT));
  const value = make('span', 'value', part.text.slice(0, MAX_ROW_TEXT) || (part.isOpen ? '' : part.preview));
  const row = make('div', 'row', label, value, part.bits && !part.hasParts ? make('span', 'bits', part.bits) : make('span', 'type', shortType(type)));
  row.classList.toggle('quiet', shape === 'padding' || shape === 'folded' || (part.size === 0 && !part.hasParts));
  row.classList.toggle('failed', Boolean(part.isFailed) || model.damages.some(({ path }) => isWithin(path, part.path)));
  row.classList.toggle('edited', model.summary.edits.includes(part.path));
  row.id = `row-${index}`;
  row.dataset.row = index;
  row.dataset.path = part.path;
  row.role = 'treeitem';
  row.ariaLevel = part.depth + 1;
  row.ariaSelected = part === selected;
  if (part.hasParts) row.ariaExpanded = part.isOpen;
  return row;
}

const tree = new Rows(byId('tree'), treeRow);

const relist = () => tree.resize(state.model.root?.rows ?? 0);

