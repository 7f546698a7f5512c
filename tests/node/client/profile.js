// Connects to the peer that a Selvage profile names, as the user that it names.
import { createPrivateKey } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";

import grpc from "@grpc/grpc-js";
import { connect, signers } from "@hyperledger/fabric-gateway";
import { parse } from "yaml";

const TIMEOUT_MS = 45_000;

export const deadline = () => ({ deadline: Date.now() + TIMEOUT_MS });

async function readOnlyFile(folder) {
  const [name] = await readdir(folder);
  return readFile(join(folder, name));
}

// `mspId` and `mspDir` let a test claim to be someone else.
export async function open(path, { mspId, mspDir }) {
  const profile = parse(await readFile(path, "utf8"));
  const beside = (name) => resolve(dirname(path), name);
  const msp = mspDir ?? beside(profile.msp_dir);

  const credentials = profile.tls_ca
    ? grpc.credentials.createSsl(await readFile(beside(profile.tls_ca)))
    : grpc.credentials.createInsecure();
  const client = new grpc.Client(profile.peer, credentials, {
    "grpc.enable_http_proxy": 0,
    "grpc.max_receive_message_length": -1,
    "grpc.ssl_target_name_override": profile.tls_server_name ?? "localhost",
  });
  const sign = signers.newPrivateKeySigner(
    createPrivateKey(await readOnlyFile(join(msp, "keystore"))),
  );
  const gateway = connect({
    client,
    identity: {
      mspId: mspId ?? profile.msp_id,
      credentials: await readOnlyFile(join(msp, "signcerts")),
    },
    signer: sign,
    evaluateOptions: deadline,
    endorseOptions: deadline,
    submitOptions: deadline,
    commitStatusOptions: deadline,
    blockEventsOptions: deadline,
  });
  const network = gateway.getNetwork(profile.channel);
  return { client, gateway, network, sign, close: () => client.close() };
}
