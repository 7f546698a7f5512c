// One signer's address and the connections to it. This uses node:http, not fetch, which has no
// Unix sockets or TLS options without a further package. It follows no redirect and uses no proxy.
import * as http from "node:http";
import * as https from "node:https";
import { isIPv4 } from "node:net";
import type { SecureContextOptions } from "node:tls";

export type TlsOptions = SecureContextOptions & { servername?: string };

export interface Post {
  path: string;
  token: string;
  body: string;
  signal: AbortSignal;
  maxAnswerBytes: number;
}

export interface Answer {
  status: number;
  /** Absent if it passed `maxAnswerBytes`. */
  body?: string;
}

const IDLE_MS = 30_000; // half of what a signer allows

function parseUrl(address: string): URL {
  const text = address.includes("://") ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The address stays out of this message, as it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    throw new TypeError("a signer is http://HOST:PORT, https://HOST:PORT or unix:PATH");
  }
  return url;
}

function loopbackHost(host: string): string {
  if (host === "localhost") {
    return "127.0.0.1"; // so that no resolver chooses where the token goes
  }
  if (host === "::1" || (isIPv4(host) && host.startsWith("127."))) {
    return host;
  }
  throw new TypeError(`the token would go to ${host} in clear text; use https://`);
}

async function readAnswer(response: http.IncomingMessage, maxBytes: number): Promise<Answer> {
  const status = response.statusCode ?? 0;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > maxBytes) {
      return { status };
    }
    chunks.push(chunk);
  }
  return { status, body: Buffer.concat(chunks).toString() };
}

export class Endpoint {
  readonly #target: http.RequestOptions;
  readonly #prefix: string = "";

  constructor(
    readonly address: string,
    tls?: TlsOptions,
  ) {
    const pool = { keepAlive: true, timeout: IDLE_MS };
    if (/^unix:./.test(address)) {
      this.#target = { socketPath: address.slice("unix:".length), agent: new http.Agent(pool) };
      return;
    }
    const { protocol, hostname, port, pathname } = parseUrl(address);
    const host = hostname.replace(/^\[(.*)\]$/, "$1");
    this.#prefix = pathname.replace(/\/+$/, "");
    this.#target =
      protocol === "https:"
        ? { protocol, host, port, agent: new https.Agent({ ...tls, ...pool }) }
        : { protocol, host: loopbackHost(host), port, agent: new http.Agent(pool) };
  }

  post(post: Post): Promise<Answer> {
    return new Promise((resolve, reject) => {
      let answered = false;
      const request = http.request({
        ...this.#target,
        method: "POST",
        path: this.#prefix + post.path,
        headers: { authorization: `Bearer ${post.token}`, "content-type": "application/json" },
        signal: post.signal,
      });
      request.on("response", (response) => {
        answered = true;
        readAnswer(response, post.maxAnswerBytes).then(resolve, reject);
      });
      request.on("error", (error) => {
        // A pooled connection may have died unseen, which says nothing about the signer. Each
        // repeat uses one up, and sealing twice does no harm.
        if (request.reusedSocket && !answered && !post.signal.aborted) {
          resolve(this.post(post));
        } else {
          reject(error);
        }
      });
      request.end(post.body);
    });
  }
}
