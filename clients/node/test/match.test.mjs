import assert from "node:assert/strict";
import { test } from "node:test";

import { checkMatch } from "../dist/match.js";
import {
  args,
  field,
  inline,
  join,
  original,
  proposal,
  rollup,
  seal,
  signature,
} from "./proposals.mjs";

test("a seal must have the mode that was asked for", () => {
  for (const wanted of [undefined, "auto", "inline", "rollup"]) {
    for (const [mode, sealed] of Object.entries({ inline, rollup })) {
      const check = () => checkMatch(original, sealed, wanted);
      if (wanted !== "inline" || mode === "inline") {
        assert.doesNotThrow(check);
      } else {
        assert.throws(check, { message: "another mode" });
      }
    }
  }
});

test("nothing but a seal may be added", () => {
  const more = field(1, "and 90 more");
  for (const [change, message] of [
    [{ input: [args] }, "no seal"],
    [{ input: [field(1, "pay 99"), seal(1), signature] }, "other arguments"],
    [{ input: [args, more, seal(1), signature] }, "other arguments"],
    [{ input: [args, seal(1), signature, more] }, "other arguments"],
    [{ input: [args, seal(2), more] }, "other arguments"],
    [{ input: [args, seal(2), signature] }, "other arguments"],
    [{ input: [args, seal(1), more] }, "a missing or repeated field"],
    [{ input: [args, seal(1)] }, "no signature"],
    [{ input: [args, seal(3)] }, "an unknown mode"],
    [{ header: field(1, "other") }, "another header"],
    [{ extension: field(1, "other") }, "another header"],
    [{ transient: "" }, "other transient data"],
    [{ transient: join(field(2, "secret"), more) }, "a missing or repeated field"],
    [{ txId: "" }, "another transaction id or other endorsers"],
    [{ endorsers: "" }, "another transaction id or other endorsers"],
    [{ ecdsa: field(2, "signed") }, "an ECDSA signature or an unknown field"],
    [{ ecdsa: [0x0b] }, "a field of an unexpected type"],
  ]) {
    assert.throws(() => checkMatch(original, proposal(change)), { message });
  }
});

test("every truncation is refused", () => {
  for (let length = 0; length < inline.length; length++) {
    assert.throws(() => checkMatch(original, inline.subarray(0, length)), { name: "Error" });
  }
});
