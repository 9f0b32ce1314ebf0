import type { Unapproved, Verdict, Warning } from "./generated/results.js";
import { checked, type Functions, perform, type RunOptions, toJson } from "./job.js";
import * as native from "./native.js";
import { type EngineOptions, split } from "./options.js";
import { withPlainResult } from "./result.js";
import { Session } from "./session.js";
import type { AgentEvent } from "./types.js";

interface Loaded {
  project: string;
}

/** A loaded set of hooks. It runs any number of events at once, and does not keep Node alive in between. */
export class Engine {
  /** The project's folder. */
  readonly project: string;
  readonly #native: native.Engine;
  readonly #functions: Functions;

  private constructor(engine: native.Engine, functions: Functions, loaded: Loaded) {
    this.project = loaded.project;
    this.#native = engine;
    this.#functions = functions;
  }

  /**
   * Loads every source that applies in the project (Claude Code's, OpenHands' and tenterhook's own), then those that
   * `options` names. Hooks are code, so load a project's only if the user trusts it.
   */
  static load(options: EngineOptions = {}): Promise<Engine> {
    return Engine.#build(options, true);
  }

  /** Loads only the sources that `options` names. */
  static create(options: EngineOptions): Promise<Engine> {
    return Engine.#build(options, false);
  }

  static async #build(options: EngineOptions, discover: boolean): Promise<Engine> {
    const { described, functions } = split(options);
    const engine = new native.addon.Engine(native.runtime());
    const loaded = await perform<Loaded>((listener) => engine.load(described, discover, listener), functions);
    return new Engine(engine, functions, loaded);
  }

  /** What is wrong with the sources, each with file, line and column. Every verdict repeats them. */
  get warnings(): readonly Warning[] {
    return JSON.parse(this.#native.warnings()) as Warning[];
  }

  /** Under `approvedOnly`, the project's files whose hooks wait. Show each to the user, then `approve` or `ignore` it. */
  unapproved(): Promise<Unapproved[]> {
    return perform((listener) => this.#native.unapproved(listener), this.#functions);
  }

  /** Approves the texts in `file`, which are those that the user has seen. Its hooks run from the next event. */
  async approve(file: Unapproved): Promise<void> {
    await perform((listener) => this.#native.decide(toJson({ approve: file }), listener), this.#functions);
  }

  /** Leaves the file out, so that its guards no longer block calls for want of approval. */
  async ignore(file: Unapproved): Promise<void> {
    await perform((listener) => this.#native.decide(toJson({ ignore: file }), listener), this.#functions);
  }

  /** Runs the hooks that match the event. A hook's failure is an outcome in the verdict, never a rejection. */
  run<Name extends string>(event: AgentEvent<Name>, options?: RunOptions): Promise<Verdict> {
    return perform((listener) => this.#native.run(toJson(withPlainResult(event)), listener), this.#functions, options);
  }

  /** Starts a conversation, whose hooks see `id`, or one that is made up, as `session_id`. */
  session(id?: string): Session {
    return new Session(this.#native.session(id), this.#functions);
  }

  /** Takes up what `Session.save` gave, in this process or another. Call `logTo`, `setTools` and `waitAtStop` again. */
  resume(saved: string): Session {
    return new Session(checked(() => this.#native.resume(saved)), this.#functions);
  }
}
