import assert from "node:assert/strict";
import { test } from "node:test";

import { GuardError, SelvageError, guardRefusal } from "../dist/index.js";

const revoked = "selvage guard refused (code=revoked_key, retry=no): key 65c0 is revoked";
const stale = "selvage guard refused (code=stale_view, retry=yes): the view is old";
const fromPeers = (...texts) => ({
  details: texts.map((text) => ({ message: `chaincode response 500, ${text}` })),
});

test("a guard's refusal keeps the SDK's error as its cause", () => {
  const cause = fromPeers("something else", stale);
  const error = guardRefusal(cause);
  assert.ok(error instanceof GuardError && error instanceof SelvageError);
  assert.deepEqual({ ...error }, { name: "GuardError", code: "stale_view", retryable: true });
  assert.equal(error.message, stale);
  assert.equal(error.cause, cause);
});

test("a final refusal wins over one that invites a retry", () => {
  const { code, retryable } = guardRefusal(fromPeers(stale, revoked));
  assert.deepEqual([code, retryable], ["revoked_key", false]);
});

test("other errors are not refusals, even if they quote one", () => {
  const others = [fromPeers(`no asset is called ${stale}`), new Error(stale), { details: stale }];
  for (const error of [...others, null, undefined]) {
    assert.equal(guardRefusal(error), undefined);
  }
});
