import { type AnimationAction, type AnimationClip, AnimationMixer, type Camera, LOD, Object3D, type Object3DEventMap } from 'three';
import { noClipError } from './error.js';
import type { ClipName } from './references.js';
import { suspendActions } from './three-actions.js';
import { SharedDraw } from './three-batches.js';
import type { LiveClips } from './three-clips.js';
import { type Graft, graft, mergeClips } from './three-graft.js';
import { type Collider, collidersBelow } from './three-level.js';
import type { Template } from './three-template.js';
import { Tree, pairUp } from './three-tree.js';

/** A submodel or a garment on one instance. */
export class Part {
  /** @internal */
  template?: Template;
  /** @internal */
  worn?: Graft & { tree: Tree };

  /** The nodes that it has added. */
  get objects(): Object3D[] {
    return this.worn?.roots ?? [];
  }
}

export interface ModelEventMap extends Object3DEventMap {
  /** It has taken on a new version. */
  reload: object;
}

/** An instance of a model. Every level's `object` shows the same nodes, and says by `visible` whose geometry they draw. */
export class Model extends LOD<ModelEventMap> {
  /** Update it each frame. */
  readonly mixer = new AnimationMixer(this);
  /** @internal */
  guid = '';
  #template?: Template;
  #tree = new Tree();
  #views: Object3D[] = [];
  #shown = 0;
  /** Each with the version of it that is bound. */
  #boundClips = new Map<LiveClips, AnimationClip[]>();
  readonly #parts = new Set<Part>();
  #sharedDraws: SharedDraw[] = [];
  // No loader knows of a clone, so that a game may just drop it. It follows this one's versions.
  #original?: Model;

  /** Plays the clip of that name, which goes on through a reload. */
  play<Name extends string>(name: ClipName<Name>): AnimationAction {
    const clip = this.animations.find((each) => each.name === name);
    if (clip) return this.mixer.clipAction(clip).play();
    throw noClipError(this.#template?.parts.path ?? '', name, this.animations.map((each) => each.name));
  }

  /** Fetches every level now, where each would else come when it is first needed. */
  async loadLevels(): Promise<void> {
    const templates = [this.#template, ...[...this.#parts].map(({ template }) => template)];
    await Promise.all(templates.flatMap((template) => template?.parts.distances.slice(1).map((_, i) => template.loadLevel(i + 1))));
  }

  /** Its colliders and triggers where they now are, as physics engines take them. */
  colliders(): Collider[] {
    return this.#template ? collidersBelow(this.#tree.root, this.#template.parts.colliders) : [];
  }

  override update(camera: Camera): void {
    super.update(camera);
    this.#showLevel();
    for (const each of this.#sharedDraws) each.update();
  }

  override updateMatrixWorld(force?: boolean): void {
    const latest = this.#original && this.#original.#template;
    if (latest && latest !== this.#template) this.adopt(latest);
    for (const live of this.#boundClips.keys()) this.bindClips(live);
    this.#showLevel();
    super.updateMatrixWorld(force);
  }

  /** A clone has its own nodes, skeleton and mixer, with what the game has changed and attached. It stands at rest. */
  override copy(source: this): this {
    Object3D.prototype.copy.call(this, source, false);
    Object.assign(this, { guid: source.guid, autoUpdate: source.autoUpdate, animations: [] });
    if (!source.#template) return this;
    const pairs = new Map<Object3D, Object3D>();
    source.#whileAtRest(() => {
      for (const child of source.children) this.add(child.clone());
      pairUp(source, this, pairs);
      this.#tree = source.#tree.translate(pairs);
      for (const { template, worn } of source.#parts) {
        const roots = worn?.roots.flatMap((root) => pairs.get(root) ?? []) ?? [];
        this.#parts.add(Object.assign(new Part(), { template, worn: worn && { ...worn, roots, tree: worn.tree.translate(pairs) } }));
      }
    });
    this.#original = source.#original ?? source;
    this.#template = source.#template;
    this.#boundClips = new Map(source.#boundClips);
    this.#shown = source.#shown;
    for (const level of source.levels) {
      const object = source.#views.includes(level.object) ? this.#addView(level.object.visible) : pairs.get(level.object);
      if (object) this.levels.push({ ...level, object });
    }
    this.#whileAtRest(() => {});
    return this;
  }

  /** @internal */
  adopt(template: Template): void {
    const before = this.#template;
    this.#whileAtRest(() => {
      for (const part of this.#parts) this.#ungraft(part);
      this.#template = template;
      const { root } = this.#tree.adopt(template.parts.scene);
      if (!before) this.add(root);
      this.#setLevels(template.parts.distances, before?.parts.distances ?? []);
      for (const part of this.#parts) this.#graft(part);
    });
    if (before) this.dispatchEvent({ type: 'reload' });
  }

  /** @internal Binds clips from another file by the names of their nodes. */
  bindClips(live: LiveClips): void {
    if (this.#boundClips.get(live) !== live.clips) this.#whileAtRest(() => this.#boundClips.set(live, live.clips));
  }

  /** @internal Puts on the part, or its new version. Without a template, takes it off. */
  wear(part: Part, template?: Template): void {
    this.#whileAtRest(() => {
      this.#ungraft(part);
      this.#parts.delete(part);
      // Another part may have hung from a node of this one.
      for (const other of this.#parts) {
        if (other.objects.every((object) => this.getObjectById(object.id))) continue;
        this.#ungraft(other);
        this.#graft(other);
      }
      if (!template) return;
      part.template = template;
      this.#graft(part);
      this.#parts.add(part);
    });
  }

  /** @internal */
  unload(): void {
    this.removeFromParent().mixer.stopAllAction().uncacheRoot(this);
    for (const part of this.#parts) this.#ungraft(part);
    for (const each of [this.#tree, ...this.#sharedDraws.splice(0)]) each.dispose();
    this.remove(this.#tree.root).levels.length = 0;
    this.#template = this.#original = undefined;
  }

  #addView(visible: boolean): Object3D {
    const view = Object.assign(Object.create(this.#tree.root) as Object3D, { visible });
    this.#views.push(view);
    return view;
  }

  /** A distance that the game has set stays, as does a level that it has added. */
  #setLevels(distances: number[], before: number[]): void {
    const shown = Math.min(this.#views.findIndex(({ visible }) => visible), distances.length - 1);
    const gone = this.#views.splice(distances.length);
    if (gone.some(({ visible }) => visible)) Object.assign(this.#views[shown] ?? {}, { visible: true });
    const levels = this.levels.filter(({ object }) => !gone.includes(object));
    for (const [index, distance] of distances.entries()) {
      const level = levels.find(({ object }) => object === this.#views[index]);
      if (!this.#views[index]) levels.push({ object: this.#addView(index === 0), distance, hysteresis: 0 });
      else if (level && level.distance === before[index]) level.distance = distance;
    }
    this.levels.splice(0, Infinity, ...levels.sort((a, b) => a.distance - b.distance));
  }

  #showLevel(): void {
    if (!this.#template) return;
    const index = this.#views.findIndex(({ visible }) => visible);
    if ((index < 0) !== (this.#shown < 0)) this.#tree.root.visible = index >= 0;
    this.#shown = index;
    this.#tree.show(this.#template.levelFor(index));
    for (const { worn, template } of this.#parts) worn?.tree.show(template?.levelFor(index));
  }

  #graft(part: Part): void {
    if (!part.template) return;
    const tree = new Tree().adopt(part.template.parts.scenes);
    const added = graft(this.#tree.root, tree.root, part.template.parts.path);
    tree.standIns = added.twins;
    part.worn = { ...added, tree };
  }

  #ungraft(part: Part): void {
    part.worn?.tree.dispose();
    for (const root of part.objects) root.removeFromParent();
    part.worn = undefined;
  }

  /** Runs `change` on the plain first level, with no clip on it, and then gathers the clips anew and plays on. */
  #whileAtRest(change: () => void): void {
    const resume = suspendActions(this.mixer, this.animations);
    for (const each of this.#sharedDraws.splice(0)) each.dispose();
    for (const tree of [this.#tree, ...[...this.#parts].map(({ worn }) => worn?.tree)]) tree?.show();
    try {
      change();
    } finally {
      let clips = this.#template?.parts.clips ?? [];
      for (const bound of this.#boundClips.values()) clips = mergeClips(clips, bound);
      for (const { template, worn } of this.#parts) clips = mergeClips(clips, template?.parts.clips ?? [], worn?.names);
      this.animations = resume(clips);
      if (this.#template?.parts.isLevel) this.#sharedDraws = SharedDraw.below(this.#tree.root);
    }
  }
}
