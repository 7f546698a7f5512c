// What a signer's answer means. docs/http-api.md has its format.
import type { Answer } from "./endpoint";
import { SignerError } from "./errors";

interface Body {
  proposal?: unknown;
  code?: unknown;
  errors?: unknown;
  hint?: unknown;
}

function parse(text = ""): Body {
  try {
    return (JSON.parse(text) as Body | null) ?? {};
  } catch {
    return {}; // a proxy's page, say: the status then speaks alone
  }
}

function explain({ errors, hint }: Body): string {
  const texts: unknown[] = [errors, hint].flat();
  return texts.filter((text) => typeof text === "string").join("; ");
}

export function invalidAnswer(address: string, why: string): SignerError {
  return new SignerError(`${address} ${why}; check that it is a signer`, "invalid_answer", false);
}

/** The proposal in an answer. Throws a SignerError, which is retryable if another may be asked. */
export function proposalIn(address: string, { status, body }: Answer): Buffer {
  const fields = parse(body);
  const { proposal, code } = fields;
  if (status === 200 && typeof proposal === "string") {
    return Buffer.from(proposal, "base64");
  }
  if (status >= 500 || status === 408 || status === 429) {
    const message = `${address} answered ${status} ${explain(fields)}`.trimEnd();
    throw new SignerError(message, "signer_unavailable", true);
  }
  if (status >= 400 && typeof code === "string") {
    throw new SignerError(`${address} refused (${code}): ${explain(fields)}`, code, false);
  }
  const what = body === undefined ? "too long a body" : "neither a seal nor a refusal";
  throw invalidAnswer(address, `answered ${status} with ${what}`);
}
