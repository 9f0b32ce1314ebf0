// Puts an agent of the Vercel AI SDK on the engine.

import { type Agent, type OutputInterface, ToolLoopAgent, type ToolSet } from "ai";

import { Engine, type Session, type Verdict } from "../index.js";
import { answersIn, messagesOf } from "./messages.mjs";
import { type CallOptions, Turn } from "./turn.mjs";

export { BlockedError } from "./turn.mjs";

/** Of the runs that wait for an approval, the oldest is ended past this many. */
const MOST_WAITING = 1024;

export interface HookOptions {
  /** Hears every verdict. Without it, the texts for the user and each warning go to `console.warn`. */
  onVerdict?: ((verdict: Verdict) => void) | undefined;
  /** Writes the audit log, under this name for your agent. */
  log?: string | undefined;
  /** Seconds that a stop waits for background hooks: 60 with an engine, and with a session what you have set on it. */
  waitAtStop?: number | undefined;
}

type Context = Record<string, unknown>;

/**
 * The agent, with hooks on its prompts, tool calls and stops.
 *
 * With an engine, each run is a conversation of its own, which lasts through its approvals. With a session, all runs
 * belong to that one, and you call its `start` and `end`.
 */
export function withHooks<Options, Tools extends ToolSet, Runtime extends Context, Output extends OutputInterface>(
  agent: ToolLoopAgent<Options, Tools, Runtime, Output>,
  hooks: Engine | Session,
  options: HookOptions = {},
): Agent<Options, Tools, Runtime, Output> {
  const sessions = hooks instanceof Engine ? new SessionForEachRun(hooks) : undefined;
  const plain = agent as unknown as ToolLoopAgent;

  async function run(method: "generate" | "stream", call: CallOptions): Promise<never> {
    const session = sessions?.take(call) ?? (hooks as Session);
    const turn = await turnOf(session, call, { ...(sessions && { waitAtStop: 60 }), ...options });
    const finish = async (approvalIds: string[] = []) => sessions?.release(session, turn, approvalIds);
    const { prepareCall, onAbort } = plain.settings;
    const withTurn = new ToolLoopAgent({
      ...plain.settings,
      prepareCall: async (settings) => {
        if (sessions?.isNew(session)) await turn.start();
        return (await turn.prepare(((await prepareCall?.(settings)) ?? settings) as CallOptions)) as typeof settings;
      },
      onAbort: async (event) => {
        await finish();
        await onAbort?.(event);
      },
    });
    try {
      return (await withTurn[method]({ ...call, ...turn.callbacks(call, finish) } as never)) as never;
    } catch (error) {
      await finish();
      throw error;
    }
  }

  return {
    version: agent.version,
    id: agent.id,
    tools: agent.tools,
    generate: (call) => run("generate", call as unknown as CallOptions),
    stream: (call) => run("stream", call as unknown as CallOptions),
  };
}

/** The options of one `generateText` or `streamText` call, with the hooks of a session that you start and end. */
export async function hooked<Call extends { model: unknown }>(
  call: Call,
  session: Session,
  options: HookOptions = {},
): Promise<Call> {
  const given = call as CallOptions;
  const turn = await turnOf(session, given, options);
  return { ...(await turn.prepare(given)), ...turn.callbacks(given) } as unknown as Call;
}

async function turnOf(session: Session, call: CallOptions, options: HookOptions): Promise<Turn> {
  if (options.log !== undefined) await session.logTo(options.log);
  if (options.waitAtStop !== undefined) session.waitAtStop(options.waitAtStop);
  return new Turn(session, call, options.onVerdict);
}

/** One agent may serve many people at once, so its runs share nothing. */
class SessionForEachRun {
  /** By the id of the approval that each waits for. */
  readonly #waiting = new Map<string, Session>();
  readonly #started = new WeakSet<Session>();
  readonly #running = new WeakSet<Session>();

  constructor(private readonly engine: Engine) {}

  take(call: CallOptions): Session {
    const answered = answersIn(messagesOf(call)).map(({ approvalId }) => this.#waiting.get(approvalId));
    const session = answered.find((session) => session !== undefined) ?? this.engine.session();
    this.#forget(session);
    this.#running.add(session);
    return session;
  }

  /** True once for each session. */
  isNew(session: Session): boolean {
    const isNew = !this.#started.has(session);
    this.#started.add(session);
    return isNew;
  }

  async release(session: Session, turn: Turn, approvalIds: string[]): Promise<void> {
    if (!this.#running.delete(session)) return;
    if (approvalIds.length === 0) return turn.end();
    for (const id of approvalIds) this.#waiting.set(id, session);
    const [oldest] = this.#waiting.values();
    if (oldest && this.#waiting.size > MOST_WAITING) {
      this.#forget(oldest);
      await oldest.end();
    }
  }

  #forget(session: Session): void {
    for (const [id, waiting] of this.#waiting) if (waiting === session) this.#waiting.delete(id);
  }
}
