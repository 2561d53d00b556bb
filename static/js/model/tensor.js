// A tensor as it arrives: its whole shape, and the numbers of a window into it.

export class Tensor {
  /** @type {Float32Array | Float64Array | undefined} */
  #numbers;
  /** @type {Map<number | undefined, {largest: number, typical: number, count: number, low: number, high: number}>} */
  #spreads = new Map();
  #packed;

  /** @param {Packed} packed */
  constructor(packed) {
    this.#packed = packed;
    this.shape = packed.shape;
    this.offset = packed.offset;
    this.size = packed.size;
  }

  /** Unpacked on first use: most tensors of a large run are never drawn. */
  get numbers() {
    if (!this.#numbers) {
      const text = atob(this.#packed.data);
      const bytes = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
      this.#numbers = new (this.#packed.dtype === "float64" ? Float64Array : Float32Array)(bytes.buffer);
    }
    return this.#numbers;
  }

  /**
   * @param {number[]} index
   * @returns {number | undefined} undefined outside the window
   */
  at(index) {
    let flat = 0;
    for (let axis = 0; axis < this.size.length; axis++) {
      const position = index[axis] - this.offset[axis];
      if (!(position >= 0 && position < this.size[axis])) return undefined;
      flat = flat * this.size[axis] + position;
    }
    return this.numbers[flat];
  }

  /** How many entries of the last axis have arrived. */
  get width() {
    return this.size[this.size.length - 1];
  }

  /**
   * The largest finite size, the root mean square of what is not zero, and the range, in one row or in all.
   * @param {number} [row]
   */
  spread(row) {
    let spread = this.#spreads.get(row);
    if (!spread) {
      const length = this.numbers.length / this.size[0];
      const first = (row ?? 0) - this.offset[0];
      const numbers =
        row === undefined ? this.numbers : this.numbers.subarray(first * length, (first + 1) * length);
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

  /** @param {Tensor | undefined} other what it lacks counts as unknown */
  minus(other) {
    const difference = new Tensor(this.#packed);
    const index = [...this.offset];
    difference.#numbers = Float64Array.from(this.numbers, (number) => {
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
