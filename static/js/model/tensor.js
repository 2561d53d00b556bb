// A tensor as it arrives: its whole shape, and the numbers of a window into it. Of a large run, the numbers
// come only once they are looked at.

export class Tensor {
  /** @type {Float32Array | Float64Array | undefined} */
  #numbers;
  /** @type {Map<number | undefined, Spread>} */
  #spreads = new Map();
  #pieces;
  #has;

  /**
   * @param {Packed} packed
   * @param {Packed[]} pieces those that have its numbers: all of them, one row's, or some steps of a row
   * @param {(row?: number, step?: number) => boolean} has is asked before each use of a number, a row, or all
   */
  constructor(packed, pieces, has = () => true) {
    this.shape = packed.shape;
    this.offset = packed.offset;
    this.size = packed.size;
    this.dtype = packed.dtype;
    this.#pieces = pieces;
    this.#has = has;
  }

  /** Unpacked on first use: most tensors of a run are never drawn. */
  get #unpacked() {
    if (this.#numbers) return this.#numbers;
    const count = this.size.reduce((product, size) => product * size, 1);
    this.#numbers = new (this.dtype === "float64" ? Float64Array : Float32Array)(count);
    const bytes = new Uint8Array(this.#numbers.buffer);
    const perRow = bytes.length / this.size[0];
    for (const { data = "", row, steps } of this.#pieces) {
      const text = atob(data);
      let start = row === undefined ? 0 : (row - this.offset[0]) * perRow;
      if (steps) start += (steps[0] * perRow) / this.size[1];
      for (let at = 0; at < text.length; at++) bytes[start + at] = text.charCodeAt(at);
    }
    return this.#numbers;
  }

  /**
   * @param {number[]} index
   * @returns {number | undefined} undefined outside the window, or if it has not arrived
   */
  at(index) {
    let flat = 0;
    for (let axis = 0; axis < this.size.length; axis++) {
      const position = index[axis] - this.offset[axis];
      if (!(position >= 0 && position < this.size[axis])) return undefined;
      flat = flat * this.size[axis] + position;
    }
    return this.#has(index[0], index[1]) ? this.#unpacked[flat] : undefined;
  }

  /** How many entries of the last axis are in the window. */
  get width() {
    return this.size[this.size.length - 1];
  }

  /** Of one row, or of all. @param {number} [row] @returns {Spread} */
  spread(row) {
    if (this.size[0] === 1) row = this.offset[0]; // or all its steps would have to come
    if (!this.#has(row)) return { largest: 0, typical: 0, count: 0, low: -Infinity, high: Infinity };
    let spread = this.#spreads.get(row) ?? this.#pieces.find((piece) => piece.row === row)?.spread;
    if (!spread) {
      const all = this.#unpacked;
      const length = all.length / this.size[0];
      const first = (row ?? 0) - this.offset[0];
      const numbers = row === undefined ? all : all.subarray(first * length, (first + 1) * length);
      let [largest, squares, count, low, high] = [0, 0, 0, Infinity, -Infinity];
      for (let at = 0; at < numbers.length; at++) {
        const size = Math.abs(numbers[at]);
        if (numbers[at] < low) low = numbers[at];
        if (numbers[at] > high) high = numbers[at];
        if (!(size > 0 && size < Infinity)) continue;
        if (size > largest) largest = size;
        squares += size * size;
        count += 1;
      }
      spread = { largest, typical: Math.sqrt(squares / (count || 1)), count, low, high };
      this.#spreads.set(row, spread);
    }
    return spread;
  }

  /** Both have to be here whole. @param {Tensor | undefined} other what it lacks counts as unknown */
  minus(other) {
    const { shape, offset, size, dtype } = this;
    const difference = new Tensor({ shape, offset, size, dtype }, this.#pieces);
    const index = [...this.offset];
    difference.#numbers = Float64Array.from(this.#unpacked, (number) => {
      const change = number - (other?.at(index) ?? Number.NaN);
      for (
        let axis = index.length - 1;
        axis >= 0 && ++index[axis] === this.offset[axis] + this.size[axis];
        axis--
      ) {
        index[axis] = this.offset[axis];
      }
      return change;
    });
    return difference;
  }
}
