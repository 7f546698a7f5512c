// Proposals of the right shape, with words in place of their contents.
const varint = (n) => (n < 0x80 ? [n] : [(n & 0x7f) | 0x80, ...varint(n >> 7)]);

export const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function field(number, ...parts) {
  const value = join(...parts);
  return join(varint(number * 8 + 2), varint(value.length), value);
}

export const args = field(1, "pay 10");
export const seal = (mode) => field(1001, [0x08, 1, 0x18, mode]);
export const signature = field(1002, "signature");

export function proposal({
  txId = field(1, "id"),
  header = field(1, "header"),
  input = [args, seal(1), signature],
  transient = field(2, "secret"),
  extension = "",
  ecdsa = "",
  endorsers = field(3, "Org1MSP"),
}) {
  const payload = field(2, field(1, ...input), transient);
  return join(txId, field(2, field(1, header, payload, extension), ecdsa), endorsers);
}

export const original = proposal({ input: [args] });
export const inline = proposal({});
export const rollup = proposal({ input: [args, seal(2)], extension: field(3, "signature") });
