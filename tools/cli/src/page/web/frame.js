// What is around the panes: the file's name, its damage, the spec's mistakes and the edits.

function drawFrame() {
  const { model, mark, trouble } = state;
  byId('trouble').hidden = !trouble;
  byId('trouble').replaceChildren(...prose(trouble));
  if (!model) return;
  const { file, size, spec, isChecked, notices, edits } = model.summary;
  document.title = `${file} · bytespec`;
  byId('file').textContent = file;
  byId('summary').textContent = `${counted(size, 'byte')} · ${spec ?? 'no spec'}`;
  byId('notices').hidden = notices.length === 0;
  // Setting the same text again would lose the place in it.
  if (byId('notices').textContent !== notices.join('\n\n')) byId('notices').textContent = notices.join('\n\n');

  const damage = mark?.damage ?? model.damages[0];
  const others = model.damages.length > 1 ? ` (${model.damages.indexOf(damage) + 1} of ${model.damages.length})` : '';
  byId('error').hidden = byId('error-key').hidden = !damage;
  byId('error').replaceChildren(...prose(damage ? damage.message + others : ''));

  byId('check').hidden = isChecked || spec === null;
  byId('undo').hidden = byId('download').hidden = edits.length === 0;
  byId('download').textContent = `Download with ${counted(edits.length, 'edit')}`;
}

document.body.style.setProperty('--row', `${ROW_HEIGHT}px`);
byId('edit-key').hidden = !source.isLive;
document.addEventListener('trouble', drawFrame);

