// The application's ECDSA key is about to sign what a signer sent back, so that must be the
// application's own proposal plus a seal. docs/formats.md has the layout.
import { type Field, readFields } from "./wire";

export type SealMode = "inline" | "rollup" | "auto";

const SEAL = 1001;
const SIGNATURE = 1002;
const SEAL_MODE = 3;
const MODES = { inline: 1, rollup: 2 };
const EXTENSION = 3;

/** From gateway.ProposedTransaction down to the input. Each level may differ in one field. */
const LEVELS: { inner: number; free?: number; otherwise: string }[] = [
  { inner: 2, otherwise: "another transaction id or other endorsers" },
  { inner: 1, otherwise: "an ECDSA signature or an unknown field" },
  { inner: 2, free: EXTENSION, otherwise: "another header" },
  { inner: 1, otherwise: "other transient data" },
];

function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) {
    throw new Error(otherwise);
  }
}

function only(fields: Field[], number: number): Field["value"] {
  const [field, again] = fields.filter((candidate) => candidate.number === number);
  expect(field !== undefined && again === undefined, "a missing or repeated field");
  return field.value;
}

function onlyBytes(fields: Field[], number: number): Buffer {
  const value = only(fields, number);
  expect(typeof value !== "number", "a field of an unexpected type");
  return value;
}

function checkSeal(added: Field[], wanted: SealMode): void {
  expect(added.length > 0, "no seal");
  expect(added[0]?.number === SEAL, "other arguments");
  const mode = only(readFields(onlyBytes(added, SEAL)), SEAL_MODE);
  expect(mode === MODES.inline || mode === MODES.rollup, "an unknown mode");
  // A signer that cannot roll up falls back to inline, which proves no less.
  expect(wanted !== "inline" || mode === MODES.inline, "another mode");
  if (mode === MODES.inline) {
    expect(added.length > 1 && onlyBytes(added, SIGNATURE).length > 0, "no signature");
  }
  // Any further field could add arguments, because Fabric merges a message that comes twice.
  expect(added.length === (mode === MODES.inline ? 2 : 1), "other arguments");
}

/** Throws an error whose message completes "it sent a proposal with …". */
export function checkMatch(original: Buffer, sealed: Buffer, mode: SealMode = "auto"): void {
  let [ours, theirs] = [original, sealed];
  for (const { inner, free, otherwise } of LEVELS) {
    const [before, after] = [readFields(ours), readFields(theirs)];
    const fixed = (fields: Field[]): Buffer =>
      Buffer.concat(
        fields.filter((f) => f.number !== inner && f.number !== free).map((f) => f.raw),
      );
    expect(fixed(before).equals(fixed(after)), otherwise);
    [ours, theirs] = [onlyBytes(before, inner), onlyBytes(after, inner)];
  }
  expect(theirs.subarray(0, ours.length).equals(ours), "other arguments");
  checkSeal(readFields(theirs.subarray(ours.length)), mode);
}
