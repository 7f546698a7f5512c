interface Waiter {
  wake: () => void;
  next?: Waiter;
}

/** Lets so many tasks run at once, and the others in the order in which they came. */
export class Queue {
  #free: number;
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(places: number) {
    this.#free = places;
  }

  async run<T>(task: (waited: boolean) => Promise<T>): Promise<T> {
    const waited = this.#free === 0;
    await this.#enter();
    try {
      return await task(waited);
    } finally {
      this.#leave();
    }
  }

  #enter(): Promise<void> {
    if (this.#free > 0) {
      this.#free--;
      return Promise.resolve();
    }
    return new Promise((wake) => {
      const waiter = { wake };
      if (this.#first && this.#last) {
        this.#last.next = waiter;
      } else {
        this.#first = waiter;
      }
      this.#last = waiter;
    });
  }

  #leave(): void {
    if (this.#first) {
      this.#first.wake();
      this.#first = this.#first.next;
    } else {
      this.#free++;
    }
  }
}
