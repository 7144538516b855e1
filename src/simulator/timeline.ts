interface Timer {
  at: number;
  order: number;
  run: () => void;
}

export const SECOND = 1000;
export const MINUTE = 60_000;

const before = (a: Timer | undefined, b: Timer | undefined): boolean =>
  !!a && !!b && (a.at - b.at || a.order - b.order) < 0;

/** The simulator's timers run only when a request, or a test, advances its time. */
export class Timeline {
  private readonly heap: Timer[] = [];
  private made = 0;

  constructor(
    public now: number,
    readonly speed: number,
  ) {}

  /** `providerMs` is the provider's time, which passes `speed` times as fast as the wall's. */
  after(providerMs: number, run: () => void): void {
    let index = this.heap.push({ at: this.now + providerMs / this.speed, order: this.made++, run }) - 1;
    while (index > 0 && this.swapIfBefore(index, (index - 1) >> 1)) index = (index - 1) >> 1;
  }

  advanceTo(time: number): void {
    for (let next = this.heap[0]; next && next.at <= time; next = this.heap[0]) {
      this.removeFirst();
      this.now = Math.max(this.now, next.at);
      next.run();
    }
    this.now = Math.max(this.now, time);
  }

  private removeFirst(): void {
    const last = this.heap.pop();
    if (!last || this.heap.length === 0) return;
    this.heap[0] = last;
    for (let index = 0; ;) {
      const left = 2 * index + 1;
      const child = before(this.heap[left + 1], this.heap[left]) ? left + 1 : left;
      if (!this.swapIfBefore(child, index)) return;
      index = child;
    }
  }

  private swapIfBefore(index: number, other: number): boolean {
    const [a, b] = [this.heap[index], this.heap[other]];
    if (!a || !b || !before(a, b)) return false;
    [this.heap[index], this.heap[other]] = [b, a];
    return true;
  }
}
