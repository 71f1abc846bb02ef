import { checkType, toLine, toWholeMilliseconds } from "./arguments.js";
import { EmberlineError } from "./error.js";
import { type Event, EventMethods, type SightEvent } from "./events.js";
import { Addon, type AddonStatus, callAddon, type News, toError } from "./native.js";
import type { Feedback, Refusal, SightAnswer, Status } from "./reports.js";

const DEFAULT_TIMEOUT_MILLISECONDS = 10_000;

/** A flush's ticket is a 32-bit number. */
const TICKET_COUNT = 2 ** 32;

export interface ClientOptions {
  /** Has the client's instances stop once it has been gone for this many milliseconds, rounded up to seconds. */
  linger?: number | undefined;
}

export interface WaitOptions {
  /** The milliseconds after which the wait fails. The default is 10,000. */
  timeout?: number | undefined;
}

/** The two ends of a promise. */
interface Waiter<Value> {
  resolve(value: Value): void;
  reject(error: EmberlineError): void;
}

/**
 * A game server's connection to one stage, which it makes and remakes in the background.
 *
 * It keeps the process alive until it is closed, as a socket does.
 */
export class Client extends EventMethods {
  readonly #addon: Addon;
  /** The questions of sight that wait for their answers, by their events' numbers. */
  readonly #questions = new Map<number, Waiter<SightAnswer>>();
  /** The flushes that have not ended, by their tickets. */
  readonly #flushes = new Map<number, Waiter<void>>();
  #lastTicket = 0;
  /** What has been warned of, so that a mistake in every tick does not flood standard error. */
  readonly #warnings = new Set<string>();
  #closing: Promise<void> | undefined;
  #resolveClosing: (() => void) | undefined;

  /** Returns at once. Instance ids belong to `name`, so give each game server its own. */
  constructor(url: string, name: string, options: ClientOptions = {}) {
    super();
    checkType("url", url, "string");
    checkType("name", name, "string");
    const linger = options.linger === undefined ? undefined : toWholeMilliseconds("linger", options.linger);
    this.#addon = callAddon(() => new Addon(url, name, linger, (news) => this.#hearAll(news)));
  }

  /** Queues an event of any kind without waiting, and returns its number. */
  send(event: Event): number {
    const line = toLine(event);
    return callAddon(() => this.#addon.send(line));
  }

  /** Asks how much light gets through the smoke between two places. */
  async sight(keys: SightEvent, { timeout = DEFAULT_TIMEOUT_MILLISECONDS }: WaitOptions = {}): Promise<SightAnswer> {
    const milliseconds = toWholeMilliseconds("timeout", timeout);
    const number = this.send({ sight: keys });
    // An outage can drop a question, and then no answer ever comes.
    const timer = setTimeout(() => this.#giveUpQuestion(number), milliseconds);
    try {
      return await new Promise((resolve, reject) => this.#questions.set(number, { resolve, reject }));
    } finally {
      clearTimeout(timer);
      this.#questions.delete(number);
    }
  }

  /** Resolves once the daemon has acknowledged every event so far, and their refusals and answers have been emitted. */
  async flush({ timeout = DEFAULT_TIMEOUT_MILLISECONDS }: WaitOptions = {}): Promise<void> {
    const milliseconds = toWholeMilliseconds("timeout", timeout);
    const ticket = (this.#lastTicket + 1) % TICKET_COUNT;
    this.#lastTicket = ticket;
    callAddon(() => this.#addon.flush(ticket, milliseconds));
    try {
      await new Promise<void>((resolve, reject) => this.#flushes.set(ticket, { resolve, reject }));
    } finally {
      this.#flushes.delete(ticket);
    }
  }

  /** Says what the game's clock reads now. Frames carry it on to viewers. */
  setGameTime(seconds: number): void {
    checkType("the game time", seconds, "number");
    callAddon(() => this.#addon.setGameTime(seconds));
  }

  /** Gives the token for later connections. */
  setToken(token: string): void {
    checkType("token", token, "string");
    callAddon(() => this.#addon.setToken(token));
  }

  /** Says how the client is doing. */
  status(): Status {
    const status: AddonStatus = JSON.parse(callAddon(() => this.#addon.status()));
    return { ...status, fault: status.fault && toError(status.fault) };
  }

  /**
   * Gives the daemon up to 2 s to acknowledge the client's last events, and ends the connection and the thread. Flush
   * first to hear of their refusals.
   */
  close(): Promise<void> {
    this.#addon.close();
    this.#closing ??= new Promise((resolve) => (this.#resolveClosing = resolve));
    return this.#closing;
  }

  /** Closes the client at the end of an `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #giveUpQuestion(number: number): void {
    const fault = this.#closing ? null : this.status().fault;
    this.#questions.get(number)?.reject(fault ?? new EmberlineError("CONNECTION", "no answer has come in time"));
  }

  #hearAll(json: string): void {
    for (const news of JSON.parse(json) as News[]) {
      try {
        this.#hear(news);
      } catch (error) {
        // A listener's error is uncaught, as with any emitter, but must not cost the rest of the news.
        process.nextTick(() => {
          throw error;
        });
      }
    }
  }

  #hear(news: News): void {
    if ("feedback" in news) {
      this.#hearFeedback(news.feedback);
    } else if ("refusal" in news) {
      this.#hearRefusal(news.refusal);
    } else if ("status" in news) {
      this.#hearStatus(news.status);
    } else if ("flush" in news) {
      const { ticket, fault } = news.flush;
      if (fault) this.#flushes.get(ticket)?.reject(toError(fault));
      else this.#flushes.get(ticket)?.resolve();
    } else {
      this.#hearClosed();
    }
  }

  #hearFeedback(feedback: Feedback): void {
    if (feedback.kind === "sight") this.#questions.get(feedback.number)?.resolve(feedback);
    // The compiler cannot see that each kind goes with its own item.
    this.emit(feedback.kind, feedback as never);
  }

  #hearRefusal(refusal: Refusal): void {
    const question = this.#questions.get(refusal.number);
    question?.reject(new EmberlineError("REFUSED", refusal.message, { cause: refusal }));
    const isHeard = this.emit("refusal", refusal);
    if (!isHeard && !question) this.#warnOnce(refusal.reason, `an event was refused: ${refusal.message}`);
  }

  #hearStatus({ connected, fault }: AddonStatus): void {
    if (connected) {
      this.emit("connect");
    } else if (fault) {
      const isHeard = this.emit("disconnect", toError(fault));
      if (!isHeard) this.#warnOnce(fault.code, `the client has no connection: ${fault.message}`);
    }
  }

  #hearClosed(): void {
    for (const waiter of [...this.#questions.values(), ...this.#flushes.values()]) {
      waiter.reject(new EmberlineError("CLOSED", "the client was closed before the daemon answered"));
    }
    this.#resolveClosing?.();
    this.emit("close");
  }

  #warnOnce(code: string, message: string): void {
    if (this.#warnings.has(code)) return;
    this.#warnings.add(code);
    process.emitWarning(message, { type: "EmberlineWarning", code });
  }
}
