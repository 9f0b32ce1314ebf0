import type { Verdict, Warning } from "./generated/results.js";
import { type Functions, perform, type RunOptions, toJson } from "./job.js";
import * as native from "./native.js";
import { type EngineOptions, split } from "./options.js";
import { Session } from "./session.js";
import type { AgentEvent } from "./types.js";

interface Loaded {
  project: string;
  warnings: Warning[];
}

/** A loaded set of hooks. It runs any number of events at once, and does not keep Node alive in between. */
export class Engine {
  /** The project's folder. */
  readonly project: string;
  /** What is wrong with the sources, each with file, line and column. Every verdict repeats them. */
  readonly warnings: readonly Warning[];
  readonly #native: native.Engine;
  readonly #functions: Functions;

  private constructor(engine: native.Engine, functions: Functions, loaded: Loaded) {
    this.project = loaded.project;
    this.warnings = loaded.warnings;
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

  /** Runs the hooks that match the event. A hook's failure is an outcome in the verdict, never a rejection. */
  run<Name extends string>(event: AgentEvent<Name>, options?: RunOptions): Promise<Verdict> {
    return perform((listener) => this.#native.run(toJson(event), listener), this.#functions, options);
  }

  /** Starts a conversation, whose hooks see `id`, or one that is made up, as `session_id`. */
  session(id?: string): Session {
    return new Session(this.#native.session(id), this.#functions);
  }
}
