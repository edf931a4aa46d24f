// Changing a value, and saving the result.

/** The path of the value that is in the box. */
let editedPath = '';

async function openEditor() {
  const { selected } = state;
  if (!canEdit(selected)) return;
  byId('draft').value = await source.ask('draft', { path: selected.path });
  editedPath = selected.path;
  byId('refusal').replaceChildren();
  byId('editor').hidden = false;
  byId('draft').focus();
  byId('draft').select();
}

function closeEditor() {
  if (byId('editor').contains(document.activeElement)) byId('tree').focus();
  byId('editor').hidden = true;
}

async function applyEdit() {
  try {
    await source.ask('edit', { path: editedPath, text: byId('draft').value });
  } catch (refusal) {
    return byId('refusal').replaceChildren(...prose(refusal.message));
  }
  closeEditor();
}

async function download() {
  const link = make('a', '');
  link.href = URL.createObjectURL(new Blob([await source.ask('download')]));
  link.download = state.model.summary.file.replace(/(\.[^.]*)?$/, '.edited$1');
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener('selected', () => state.selected?.path !== editedPath && closeEditor());
byId('editor').addEventListener('submit', (event) => {
  event.preventDefault();
  act(applyEdit);
});

