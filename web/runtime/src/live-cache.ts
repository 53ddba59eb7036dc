import type { Assets } from './assets.js';
import { loadError } from './error.js';

export interface Kind<Value> {
  /** Text that changes when the value must be loaded again. Undefined for an asset that is gone, whose value stays. */
  versionOf(key: string): string | undefined;
  load(key: string): Promise<Value>;
  free(value: Value): void;
  /** Called before the users get a later value. */
  inherit?(value: Value, earlier: Value): void;
  /** A later value has taken an earlier one's place. */
  replaced?(key: string): void;
}

/** Takes over a value. It is called again with each later one, just before the last is freed. */
export type User<Value> = (value: Value) => void;

interface Slot<Value> {
  users: Set<User<Value>>;
  holders: number;
  /** What has been asked of it, in order. */
  work: Promise<void>;
  loaded?: { value: Value; version: string | undefined };
}

/** Shares values by key, counts who holds them, and replaces them when the manifest changes. */
export class LiveCache<Value> {
  readonly #assets: Assets;
  readonly #kind: Kind<Value>;
  readonly #slots = new Map<string, Slot<Value>>();
  readonly close: () => void;

  constructor(assets: Assets, kind: Kind<Value>) {
    this.#assets = assets;
    this.#kind = kind;
    this.close = assets.onChange(() => {
      for (const [key, slot] of this.#slots) this.#update(key, slot).catch((error) => slot.loaded && assets.report(error));
    });
  }

  /** Resolves once `user` has the value, with the function that lets go of it. */
  async acquire(key: string, user: User<Value>): Promise<() => void> {
    const slot = this.#slots.get(key) ?? { users: new Set(), holders: 0, work: Promise.resolve() };
    this.#slots.set(key, slot);
    slot.holders++;
    let held = true;
    const release = (): void => {
      if (!held) return;
      held = false;
      slot.users.delete(user);
      if (--slot.holders > 0) return;
      this.#slots.delete(key);
      if (slot.loaded) this.#kind.free(slot.loaded.value);
      slot.loaded = undefined;
    };
    try {
      if (!slot.loaded) await this.#update(key, slot);
      if (slot.loaded) user(slot.loaded.value);
    } catch (error) {
      release();
      throw error;
    }
    slot.users.add(user);
    return release;
  }

  #update(key: string, slot: Slot<Value>): Promise<void> {
    const done = slot.work.then(() => this.#load(key, slot));
    slot.work = done.catch(() => {});
    return done;
  }

  async #load(key: string, slot: Slot<Value>): Promise<void> {
    const version = this.#kind.versionOf(key);
    if (!slot.holders || (slot.loaded && (version === undefined || version === slot.loaded.version))) return;
    let value: Value;
    try {
      value = await this.#kind.load(key);
    } catch (cause) {
      // A later save may have taken the files away in the meantime.
      if (this.#kind.versionOf(key) !== version) return this.#load(key, slot);
      throw loadError(this.#assets.find(key)?.path ?? key, cause);
    }
    if (!slot.holders) return this.#kind.free(value);
    const old = slot.loaded;
    slot.loaded = { value, version };
    if (old) this.#kind.inherit?.(value, old.value);
    for (const user of slot.users) user(value);
    if (!old) return;
    this.#kind.free(old.value);
    this.#kind.replaced?.(key);
  }
}

/** What the loaders have handed out, and how to let go of each. */
export class Holdings<Held> {
  readonly #releases = new Map<Held, () => void>();
  #closed = false;

  add<Item extends Held>(item: Item, release: () => void): Item {
    if (this.#closed) release();
    else this.#releases.set(item, release);
    return item;
  }

  release(item: Held): void {
    this.#releases.get(item)?.();
    this.#releases.delete(item);
  }

  /** Also releases whatever is still loading, when it arrives. */
  close(): void {
    this.#closed = true;
    for (const item of this.#releases.keys()) this.release(item);
  }
}
