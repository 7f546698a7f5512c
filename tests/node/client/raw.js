// Sends any bytes to any method: for requests that the SDK would never make.
import { promisify } from "node:util";

import { deadline } from "./profile.js";

const unchanged = (bytes) => bytes;

export async function raw({ client }, { method, hex }) {
  const call = promisify(client.makeUnaryRequest).bind(client);
  const reply = await call(method, unchanged, unchanged, Buffer.from(hex, "hex"), deadline());
  return reply.toString("hex");
}
