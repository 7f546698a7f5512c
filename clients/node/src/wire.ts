// Just enough protobuf to compare two proposals. A decoder would not do: it drops unknown fields
// and merges repeated ones, which are the differences that matter here.

export interface Field {
  number: number;
  /** Its bytes if it is length-delimited, or its number if it is a varint. */
  value: Buffer | number;
  /** The whole field as it was encoded. */
  raw: Buffer;
}

const VARINT = 0;
const DELIMITED = 2;
const MAX_VARINT_BYTES = 5; // tags, lengths and the seal's numbers all fit in 32 bits

export function readFields(message: Buffer): Field[] {
  let at = 0;

  function varint(): number {
    for (let value = 0, i = 0; i < MAX_VARINT_BYTES && at < message.length; i++) {
      const byte = message.readUInt8(at++);
      value += (byte & 0x7f) * 2 ** (7 * i);
      if (byte < 0x80) {
        return value;
      }
    }
    throw new Error("a malformed number");
  }

  function delimited(): Buffer {
    const length = varint();
    if (length > message.length - at) {
      throw new Error("a truncated field");
    }
    at += length;
    return message.subarray(at - length, at);
  }

  const fields: Field[] = [];
  while (at < message.length) {
    const start = at;
    const tag = varint();
    if (tag % 8 !== VARINT && tag % 8 !== DELIMITED) {
      throw new Error("a field of an unexpected type");
    }
    const value = tag % 8 === VARINT ? varint() : delimited();
    fields.push({ number: Math.floor(tag / 8), value, raw: message.subarray(start, at) });
  }
  return fields;
}
