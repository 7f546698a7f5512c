// A client on the official SDK. Each line of stdin is a JSON request with `action` and `profile`;
// each is answered by one line of stdout, {"result": ...} or {"error": ...}. Bytes are base64.
import { createInterface } from "node:readline";

import { application, propose } from "./application.js";
import { blocks, seek, watch } from "./blocks.js";
import { ordinary } from "./ordinary.js";
import { open } from "./profile.js";
import { raw } from "./raw.js";
import { endorse, evaluate, submit } from "./transactions.js";

const actions = {
  application,
  blocks,
  endorse,
  evaluate,
  ordinary,
  propose,
  raw,
  seek,
  submit,
  watch,
};

async function answer(request) {
  const session = await open(request.profile, request);
  try {
    return { result: await actions[request.action](session, request) };
  } catch (error) {
    const details = Array.isArray(error.details) ? error.details : [];
    return { error: { code: error.code, message: error.message, details } };
  } finally {
    session.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line))));
}
