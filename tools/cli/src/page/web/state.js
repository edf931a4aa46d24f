// What the person is looking at, and the order in which things happen to it.

const state = {
  /** @type {Model} */
  model: null,
  /** There is none while the cursor is on bytes that no part has. @type {?Part} */
  selected: null,
  /** The bytes in sight. @type {Space} */
  space: null,
  cursor: 0,
  /** Whether each part is open, by path, so that it outlasts a change of the spec. @type {Map<string, boolean>} */
  folds: new Map(),
  /** The damage that is pointed at, and its bytes. @type {?{damage: Damage, start: number, end: number}} */
  mark: null,
  /** What went wrong with the latest action. */
  trouble: '',
};

let underWay = 0;

/** Counts the page as busy until some work ends, and tells of its failure. @param {Promise<unknown>} work */
async function track(work) {
  document.body.ariaBusy = ++underWay > 0;
  try {
    await work;
  } catch (error) {
    state.trouble = error.message;
    document.dispatchEvent(new Event('trouble'));
  } finally {
    document.body.ariaBusy = --underWay > 0;
  }
}

let lastAction = Promise.resolve();

/** Does something after all that was asked for earlier, since each action may wait for parts. @param {() => unknown} action */
const act = (action) => (lastAction = track(lastAction.then(action)));

