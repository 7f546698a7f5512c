import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { inspect } from "node:util";

import { Sealer } from "../dist/index.js";
import { inline, original, rollup } from "./proposals.mjs";

async function serve(t, answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    requests.push({ url, authorization: headers.authorization, body: await json(request) });
    answer(response, requests.length);
  });
  let connections = 0;
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  t.after(stop);
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests, stop, connections: () => connections };
}

const answers = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
const gives = (proposal) => answers(200, { proposal: proposal.toString("base64") });
const hangsUp = (response) => response.destroy();

const sealerOf = (signers, options) =>
  new Sealer({
    signers: signers.map((signer) => signer.url),
    token: "\uFEFFslvt_secret\r\n",
    key: "a/b",
    ...options,
  });

test("sends the key, the token and the mode", async (t) => {
  const signer = await serve(t, gives(rollup));
  const url = `${signer.url.replace("http://127.0.0.1", "localhost")}/behind/`;
  assert.deepEqual(await sealerOf([{ url }], { mode: "rollup" }).seal(original), rollup);
  const body = { proposal: original.toString("base64"), mode: "rollup" };
  assert.deepEqual(signer.requests, [
    { url: "/behind/v1/seal/a%2Fb", authorization: "Bearer slvt_secret", body },
  ]);
});

for (const [name, answer] of Object.entries({
  "is overloaded": answers(503, { code: "overloaded" }),
  "is behind a failing proxy": answers(502, "<html>"),
  "is throttled": answers(429, ""),
  "is silent": () => {},
  "stalls in the body": (response) => response.writeHead(200).write("{"),
  "hangs up": hangsUp,
})) {
  test(`leaves a signer that ${name}, and stays with the next`, async (t) => {
    const [bad, good] = [await serve(t, answer), await serve(t, gives(inline))];
    const sealer = sealerOf([bad, good], { timeoutMs: 1000 });
    assert.deepEqual([await sealer.seal(original), await sealer.seal(original)], [inline, inline]);
    assert.deepEqual([bad.requests.length, good.requests.length], [1, 2]);
  });
}

test("a refusal or a bad answer is final", async (t) => {
  const next = await serve(t, gives(inline));
  for (const [answer, code, message] of [
    [
      answers(403, { code: "not_enrolled", errors: ["no"], hint: "enrol" }),
      "not_enrolled",
      /no; enrol/,
    ],
    [answers(404, "<html>"), "invalid_answer", /answered 404/],
    [answers(200, null), "invalid_answer", /neither a seal nor a refusal/],
    [answers(200, " ".repeat(1 << 20)), "invalid_answer", /too long/],
    [gives(original), "invalid_answer", /no seal/],
    [answers(307, "", { location: next.url }), "invalid_answer", /answered 307/],
  ]) {
    const sealing = sealerOf([await serve(t, answer), next]).seal(original);
    await assert.rejects(sealing, { name: "SignerError", code, message, retryable: false });
  }
  await assert.rejects(sealerOf([next]).seal(new Uint8Array(24 << 20)), { code: "body_too_large" });
  assert.deepEqual(next.requests, []);
});

test("names each signer when none is available", async (t) => {
  const full = await serve(t, answers(503, { errors: ["disk full"] }));
  const gone = await serve(t, gives(inline));
  gone.stop();
  const sealer = sealerOf([full, gone]);
  const error = await sealer.seal(original).catch((caught) => caught);
  assert.deepEqual([error.code, error.retryable], ["signer_unavailable", true]);
  assert.match(error.message, RegExp(`${full.url} answered 503 disk full; ${gone.url}.*REFUSED`));
  assert.doesNotMatch(inspect([sealer, error], { depth: null, showHidden: true }), /slvt_secret/);
});

test("repeats a request whose connection died in the pool", async (t) => {
  const signer = await serve(t, (response, n) => (n === 2 ? hangsUp : gives(inline))(response));
  const sealer = sealerOf([signer]);
  assert.deepEqual([await sealer.seal(original), await sealer.seal(original)], [inline, inline]);
  assert.equal(signer.requests.length, 3);
});

test("a crowd of calls takes turns, and all are sealed", async (t) => {
  // It answers only once every place is taken, so a sealer with fewer would never finish.
  const held = [];
  const signer = await serve(t, (response) => {
    if (held.push(response) === 64) {
      held.splice(0).forEach(gives(inline));
    }
  });
  const sealer = sealerOf([signer], { timeoutMs: 60_000 });
  const seals = await Promise.all(Array.from({ length: 640 }, () => sealer.seal(original)));
  assert.deepEqual(seals, Array(640).fill(inline));
  assert.equal(signer.connections(), 64);
});

test("calls that wait behind a silent signer fail without asking it", async (t) => {
  const signer = await serve(t, () => {});
  const sealer = sealerOf([signer], { timeoutMs: 100, concurrency: 2 });
  const codeOf = () => sealer.seal(original).catch((error) => error.retryable && error.code);
  const codes = await Promise.all(Array.from({ length: 50 }, codeOf));
  assert.deepEqual(codes, Array(50).fill("signer_unavailable"));
  assert.ok(signer.requests.length <= 4, `asked ${signer.requests.length} times`);
});

test("a call that fails gives up its place, and fails no other", async (t) => {
  const faults = [answers(503, {}), answers(403, { code: "not_enrolled", errors: ["no"] })];
  const signer = await serve(t, (response, n) => (faults[n - 1] ?? gives(inline))(response));
  const sealer = sealerOf([signer], { timeoutMs: 60_000, concurrency: 1 });
  const calls = [1, 2, 3].map(() => sealer.seal(original).catch((error) => error.code));
  assert.deepEqual(await Promise.all(calls), ["signer_unavailable", "not_enrolled", inline]);
});

test("checks its options", () => {
  const good = { signers: ["[::1]:7800", "https://signer.example"], token: "t", key: "k" };
  assert.doesNotThrow(() => new Sealer(good));
  for (const [change, message] of [
    [{ signers: ["http://signer.example:7800"] }, /clear text/],
    [{ signers: ["192.0.2.1:7800"] }, /clear text/],
    [{ signers: ["http://127.0.0.1.example"] }, /clear text/],
    [{ signers: ["https://user:secret@signer.example"] }, /^a signer is(?!.*secret)/],
    [{ signers: ["ftp://127.0.0.1"] }, /^a signer is/],
    [{ signers: "https://signer.example" }, /^signers/],
    [{ signers: [undefined] }, /^signers/],
    [{ signers: [] }, /^signers/],
    [{ token: undefined }, /^token/],
    [{ token: "two\nlines" }, /^token/],
    [{ key: "" }, /^key/],
    [{ mode: "fast" }, /^mode/],
    [{ timeoutMs: 2 ** 31 }, /^timeoutMs/],
    [{ concurrency: 0 }, /^concurrency/],
  ]) {
    assert.throws(() => new Sealer({ ...good, ...change }), { name: "TypeError", message });
  }
});
