
// A scrolling list that makes only the rows in sight.

const ROW_HEIGHT = 22;
/** Browsers cap the height of an element, so a longer list scrolls in proportion. */
const MAX_HEIGHT = 8e6;

class Rows {
  top = 0;
  count = 0;
  /** The scroll position that stands for `top`, which rounding must not move. */
  #position = 0;
  /** The part of a row that the wheel has turned past. */
  #spare = 0;

  /** @param {HTMLElement} scroller @param {(row: number) => HTMLElement} makeRow */
  constructor(scroller, makeRow) {
    this.scroller = scroller;
    this.makeRow = makeRow;
    this.window = make('div', 'window');
    this.track = make('div', '', this.window);
    scroller.append(this.track);
    scroller.addEventListener('scroll', () => {
      if (scroller.scrollTop === this.#position) return;
      this.#position = scroller.scrollTop;
      this.top = Math.min(this.lastTop, Math.round(this.#position / this.step));
      this.draw();
    });
    scroller.addEventListener('wheel', (event) => this.#turn(event), { passive: false });
    new ResizeObserver(() => this.resize(this.count)).observe(scroller);
  }

  /** Where the scroll bar moves in proportion, the wheel still moves by rows. @param {WheelEvent} event */
  #turn(event) {
    if (this.step === ROW_HEIGHT || event.ctrlKey) return;
    event.preventDefault();
    const rows = this.#spare + event.deltaY * [1 / ROW_HEIGHT, 1, this.pageSize][event.deltaMode];
    this.#spare = rows % 1;
    this.scrollTo(this.top + Math.max(-this.pageSize, Math.min(Math.trunc(rows), this.pageSize)));
  }

  /** The number of whole rows in sight. */
  get pageSize() {
    return Math.max(1, Math.floor(this.scroller.clientHeight / ROW_HEIGHT));
  }

  get lastTop() {
    return Math.max(0, this.count - this.pageSize);
  }

  /** The pixels of scrolling for each row. */
  get step() {
    return Math.min(ROW_HEIGHT, MAX_HEIGHT / this.lastTop);
  }

  /** @param {number} count */
  resize(count) {
    this.count = count;
    const height = this.scroller.clientHeight;
    this.window.style.height = `${height}px`;
    this.track.style.height = `${height + this.lastTop * this.step}px`;
    this.scrollTo(this.top);
  }

  /** Brings a row into sight: by the least step if it is near, else with some rows above it. @param {number} row */
  reveal(row) {
    const [below, size] = [row - this.top, this.pageSize];
    if (below < -1 || below > size) this.scrollTo(row - Math.floor(size / 3));
    else this.scrollTo(Math.min(row, Math.max(this.top, row - size + 1)));
  }

  /** @param {number} top */
  scrollTo(top) {
    this.top = Math.max(0, Math.min(top, this.lastTop));
    this.scroller.scrollTop = this.top * this.step;
    this.#position = this.scroller.scrollTop;
    this.draw();
  }

  draw() {
    const length = Math.min(this.pageSize + 1, this.count - this.top);
    this.window.replaceChildren(...Array.from({ length }, (_, row) => this.makeRow(this.top + row)));
  }
}
