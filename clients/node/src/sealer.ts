import { invalidAnswer, proposalIn } from "./answer";
import { type Answer, Endpoint, type TlsOptions } from "./endpoint";
import { SignerError } from "./errors";
import { checkMatch, type SealMode } from "./match";
import { Queue } from "./queue";

export interface SealerOptions {
  /** Signers that hold the key: `https://HOST:PORT`, `unix:PATH`, or `http://` on loopback. */
  signers: readonly string[];
  /** It needs the operation `seal`. White space around it is dropped. */
  token: string;
  /** The key's name in the signer. */
  key: string;
  /** By default, the key's own setting. */
  mode?: SealMode | undefined;
  /** How long each signer has, from connecting to the last byte. By default 5,000. */
  timeoutMs?: number | undefined;
  /** How many calls are at the signers at once. The others wait their turn. By default 64. */
  concurrency?: number | undefined;
  /** For `https://` signers: `ca`, `cert`, `key`, `servername` and so on, as in node:tls. */
  tls?: TlsOptions | undefined;
}

const DEFAULT_TIMEOUT_MS = 5000;
const DEFAULT_CONCURRENCY = 64; // a signer takes 1,024 connections, from all its clients
const MAX_TIMEOUT_MS = 2 ** 31 - 1; // beyond this, Node's timers fire at once
const MAX_BODY_BYTES = 32 << 20; // the signer's limit
const MAX_GROWTH_BYTES = 64 << 10; // the largest seal is under 8 KiB in base64

function ensure(holds: boolean, message: string): void {
  if (!holds) {
    throw new TypeError(message);
  }
}

// JavaScript callers get no help from the types, and often pass a variable that is not set.
function checkOptions({ signers, token, key, mode, timeoutMs, concurrency }: SealerOptions): void {
  const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
  ensure(
    Array.isArray(signers) && signers.length > 0 && signers.every(isText),
    "signers must be a list of one or more addresses",
  );
  ensure(isText(token) && /^[!-~]+$/.test(token.trim()), "token must be one word of ASCII");
  ensure(isText(key), "key must be the name of a key in the signer");
  ensure([undefined, "inline", "rollup", "auto"].includes(mode), "mode is inline, rollup or auto");
  ensure(
    timeoutMs === undefined ||
      (Number.isInteger(timeoutMs) && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS),
    `timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}`,
  );
  ensure(
    concurrency === undefined || (Number.isInteger(concurrency) && concurrency > 0),
    "concurrency must be a whole number, 1 or more",
  );
}

/** Gets seals by one key. Make one and share it: it pools connections, and needs no closing. */
export class Sealer {
  readonly #token: string;
  readonly #path: string;
  readonly #mode: SealMode | undefined;
  readonly #timeoutMs: number;
  /** The one that last gave a seal is first, so a dead signer is not waited for on every call. */
  #signers: readonly Endpoint[];
  readonly #queue: Queue;
  /** When a signer last gave a seal or a refusal. */
  #answeredAt = 0;

  constructor(options: SealerOptions) {
    checkOptions(options);
    this.#signers = options.signers.map((address) => new Endpoint(address.trim(), options.tls));
    this.#token = options.token.trim();
    this.#path = `/v1/seal/${encodeURIComponent(options.key)}`;
    this.#mode = options.mode;
    this.#timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.#queue = new Queue(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /**
   * Turns the bytes of an unsigned proposal, from `Proposal.getBytes()`, into the same proposal
   * with a seal, for `Gateway.newProposal()`. Rejects with a SignerError.
   */
  async seal(proposal: Uint8Array): Promise<Uint8Array> {
    const original = Buffer.from(proposal);
    const body = JSON.stringify({ proposal: original.toString("base64"), mode: this.#mode });
    if (body.length > MAX_BODY_BYTES) {
      const message = `the proposal is ${original.length} bytes; a signer takes under 24 MiB`;
      throw new SignerError(message, "body_too_large", false);
    }

    const queuedAt = performance.now();
    return this.#queue.run((waited) => {
      // Or each call in a long queue would wait out the silent signers in its turn.
      const silentMs = performance.now() - Math.max(queuedAt, this.#answeredAt);
      if (waited && silentMs >= this.#timeoutMs * this.#signers.length) {
        const message = "no signer is available: none answered while this call waited its turn";
        throw new SignerError(message, "signer_unavailable", true);
      }
      return this.#askEach(original, body);
    });
  }

  async #askEach(original: Buffer, body: string): Promise<Uint8Array> {
    const failures: SignerError[] = [];
    for (const signer of this.#signers) {
      try {
        const sealed = proposalIn(signer.address, await this.#ask(signer, body));
        this.#check(signer, original, sealed);
        this.#signers = [signer, ...this.#signers.filter((other) => other !== signer)];
        this.#answeredAt = performance.now();
        return sealed;
      } catch (error) {
        if (!(error instanceof SignerError && error.retryable)) {
          this.#answeredAt = performance.now();
          throw error;
        }
        failures.push(error);
      }
    }
    const message = `no signer is available: ${failures.map((each) => each.message).join("; ")}`;
    throw new SignerError(message, "signer_unavailable", true, {
      cause: new AggregateError(failures),
    });
  }

  async #ask(signer: Endpoint, body: string): Promise<Answer> {
    const signal = AbortSignal.timeout(this.#timeoutMs);
    const maxAnswerBytes = body.length + MAX_GROWTH_BYTES;
    try {
      return await signer.post({
        path: this.#path,
        token: this.#token,
        body,
        signal,
        maxAnswerBytes,
      });
    } catch (cause) {
      const why = signal.aborted ? `no answer in ${this.#timeoutMs} ms` : String(cause);
      throw new SignerError(`${signer.address}: ${why}`, "signer_unavailable", true, { cause });
    }
  }

  #check(signer: Endpoint, original: Buffer, sealed: Buffer): void {
    try {
      checkMatch(original, sealed, this.#mode);
    } catch (error) {
      throw invalidAnswer(signer.address, `sent a proposal with ${(error as Error).message}`);
    }
  }
}
