/** A call that Selvage stopped. Nothing was sent to the orderer. */
export abstract class SelvageError extends Error {
  constructor(
    message: string,
    /** Stable, such as `revoked_key`. Later releases may add codes. */
    readonly code: string,
    /** Whether the same call may succeed later, as a new proposal. */
    readonly retryable: boolean,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** No seal was had: a signer refused, none was available, or the answer was not acceptable. */
export class SignerError extends SelvageError {
  override readonly name = "SignerError";
}

/** A guard refused the proposal. `cause` is the SDK's error, whose details name the peers. */
export class GuardError extends SelvageError {
  override readonly name = "GuardError";
}

// Anchored, because a chaincode's own error may quote whatever a user typed.
const REFUSAL =
  /^(?:chaincode response 500, )?(selvage guard refused \(code=(\w+), retry=(yes|no)\).*)/s;

// By shape, not by class: an application can end up with two copies of the SDK.
function peerMessages(error: unknown): string[] {
  const details = (error as { details?: unknown } | null | undefined)?.details;
  return Array.isArray(details)
    ? details.map((detail: { message?: unknown } | null) => String(detail?.message))
    : [];
}

/**
 * The guard's refusal in an error of the SDK, if there is one. Where peers differ, a final refusal
 * wins. A sealed contract does this by itself.
 */
export function guardRefusal(error: unknown): GuardError | undefined {
  const refusals = peerMessages(error).flatMap((text) => {
    const [, message, code, retry] = REFUSAL.exec(text) ?? [];
    return message && code ? new GuardError(message, code, retry === "yes", { cause: error }) : [];
  });
  return refusals.find((refusal) => !refusal.retryable) ?? refusals[0];
}
