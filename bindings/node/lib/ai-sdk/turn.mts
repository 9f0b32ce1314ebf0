// One run of the SDK's loop, from its prompt to its stop.

import {
  experimental_createSteering,
  type Experimental_Steering,
  isStepCount,
  type ModelMessage,
  type PrepareStepFunction,
  type StepResult,
  type StopCondition,
  type ToolSet,
} from "ai";

import type { Session, Verdict } from "../index.js";
import { Calls } from "./calls.mjs";
import { answersIn, messagesOf, reminder, textOf } from "./messages.mjs";
import { type ApprovalRequest, type Approvals, described } from "./tools.mjs";

type Step = StepResult<ToolSet>;
type Listener<Event> = (event: Event) => unknown;

/** The options of a run that the adapter reads or sets. */
export interface CallOptions {
  prompt?: string | ModelMessage[];
  messages?: ModelMessage[];
  tools?: ToolSet;
  toolApproval?: Approvals;
  prepareStep?: PrepareStepFunction<ToolSet>;
  stopWhen?: StopCondition<ToolSet> | StopCondition<ToolSet>[];
  abortSignal?: AbortSignal;
  experimental_steering?: Experimental_Steering;
  onLanguageModelCallEnd?: Listener<{ content: readonly { type: string }[] }>;
  experimental_onLanguageModelCallEnd?: Listener<{ content: readonly { type: string }[] }>;
  onStepEnd?: Listener<Step>;
  onStepFinish?: Listener<Step>;
  onEnd?: Listener<{ steps: Step[] }>;
  onFinish?: Listener<{ steps: Step[] }>;
}

/** A hook has blocked the prompt, or has halted the run before the model was asked. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";

  constructor(readonly verdict: Verdict) {
    super(verdict.reason ?? (verdict.for_user.join("\n") || "A hook has halted the run."));
  }
}

/** Text that the model has yet to get. It outlasts a run that ends to wait for an approval. */
const contexts = new WeakMap<Session, string[]>();
const warned = new Set<string>();

function tellTheUser(verdict: Verdict): void {
  for (const text of verdict.for_user) console.warn(text);
  for (const { message } of verdict.warnings) {
    if (!warned.has(message)) console.warn(`tenterhook: ${message}`);
    warned.add(message);
  }
}

export class Turn {
  readonly #signal: AbortSignal | undefined;
  readonly #steering: Experimental_Steering;
  readonly #context: string[];
  readonly #isContinued: boolean;
  #haltedBy: Verdict | undefined;
  /** The verdict of the Stop hooks, if the last step has had one. */
  #stop: Verdict | undefined;

  constructor(
    private readonly session: Session,
    call: CallOptions,
    private readonly onVerdict: (verdict: Verdict) => void = tellTheUser,
  ) {
    this.#signal = call.abortSignal;
    this.#steering = call.experimental_steering ?? experimental_createSteering();
    this.#context = contexts.get(session) ?? [];
    contexts.set(session, this.#context);
    this.#isContinued = messagesOf(call).some(({ role }) => role === "assistant");
  }

  async start(): Promise<void> {
    this.#hear(await this.session.start(this.#isContinued ? "resume" : "startup", { signal: this.#signal }));
  }

  async end(): Promise<void> {
    this.#hear(await this.session.end());
  }

  /** Runs the hooks that come before the model, and puts those for tool calls into the options. */
  async prepare(call: CallOptions): Promise<CallOptions> {
    const { session } = this;
    const { tools = {}, toolApproval, prepareStep, stopWhen = isStepCount(1) } = call;
    const calls = new Calls(session, this.#signal, this.#hear.bind(this));
    session.setTools(await described(tools));

    const messages = messagesOf(call);
    for (const answer of answersIn(messages)) await calls.note(answer);
    const last = messages.at(-1);
    if (last?.role === "user") {
      const verdict = await session.userPromptSubmit(textOf(last.content), { signal: this.#signal });
      this.#hear(verdict);
      if (verdict.decision === "block") throw new BlockedError(verdict);
    }
    if (this.#haltedBy) throw new BlockedError(this.#haltedBy);

    return {
      ...call,
      tools: calls.wrap(tools),
      toolApproval: (request: ApprovalRequest) => calls.approve(request, toolApproval),
      stopWhen: [stopWhen, () => this.#haltedBy !== undefined].flat(),
      prepareStep: async (step) => {
        // An approved call runs before the first step, where no stop condition is asked.
        if (this.#haltedBy) throw new BlockedError(this.#haltedBy);
        const own = await prepareStep?.(step);
        const texts = this.#context.splice(0);
        return texts.length === 0 ? own : { ...own, messages: [...(own?.messages ?? step.messages), reminder(texts)] };
      },
      onLanguageModelCallEnd: (event) => {
        session.assistantMessage(textOf(event.content));
        return (call.onLanguageModelCallEnd ?? call.experimental_onLanguageModelCallEnd)?.(event);
      },
    };
  }

  /** The options that run Stop hooks. `finish` is given the ids of the approvals that the run has ended to wait for. */
  callbacks(call: CallOptions, finish?: (approvalIds: string[]) => Promise<void>): CallOptions {
    return {
      experimental_steering: this.#steering,
      onStepEnd: async (step) => {
        await this.#afterStep(step);
        await (call.onStepEnd ?? call.onStepFinish)?.(step);
      },
      onEnd: async (event) => {
        const step = event.steps.at(-1);
        const requests = step?.content.filter((part) => part.type === "tool-approval-request") ?? [];
        try {
          if (step) await this.#afterLastStep(step);
        } finally {
          await finish?.(requests.filter((request) => !request.isAutomatic).map((request) => request.approvalId));
        }
        await (call.onEnd ?? call.onFinish)?.(event);
      },
    };
  }

  /** A message that is steered in keeps the SDK's own loop going, so a stream and its result stay whole. */
  async #afterStep(step: Step): Promise<void> {
    this.#stop = undefined;
    if (step.toolCalls.some((call) => !call.providerExecuted) || !this.#mayStop(step)) return;
    this.#stop = await this.session.stop(step.text, { signal: this.#signal });
    this.#hear(this.#stop, true);
    if (this.#stop.decision === "block") {
      void this.#steering.steer(`Stop hook feedback:\n${this.#stop.for_model.join("\n")}`);
    }
  }

  /** `stopWhen` is the program's limit, and no hook lifts it. Stop hooks still run, and the user hears of a block. */
  async #afterLastStep(step: Step): Promise<void> {
    const ended = step.content.flatMap((part) => {
      if (part.type === "tool-approval-response") return part.approved ? [] : [part.toolCall.toolCallId];
      return part.type === "tool-result" || part.type === "tool-error" ? [part.toolCallId] : [];
    });
    const waits = step.toolCalls.some((call) => !call.providerExecuted && !ended.includes(call.toolCallId));
    if (!this.#stop && !waits && this.#mayStop(step)) {
      this.#stop = await this.session.stop(step.text, { signal: this.#signal });
      this.#hear(this.#stop, true);
    }
    if (this.#stop?.decision !== "block") return;
    const message = `a Stop hook wants the agent to go on, but \`stopWhen\` has ended the run: ${this.#stop.for_model.join("\n")}`;
    this.onVerdict({ ...this.#stop, for_user: [], hooks: [], warnings: [{ code: "stop-not-obeyed", message }] });
  }

  #mayStop(step: Step): boolean {
    return !this.#haltedBy && step.finishReason !== "error" && step.finishReason !== "interrupted";
  }

  #hear(verdict: Verdict, isWithheld = false): void {
    if (verdict.halt) this.#haltedBy ??= verdict;
    if (!isWithheld) this.#context.push(...verdict.for_model);
    this.onVerdict(verdict);
  }
}
