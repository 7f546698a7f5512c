// An application on fabric-network 2.2, which knows nothing of seals. Reads one JSON request from
// stdin, and prints its result or the error that the SDK threw.
"use strict";

const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { DefaultEventHandlerStrategies, Gateway } = require("fabric-network");

const text = (bytes) => Buffer.from(bytes).toString();
const first = (listen) => new Promise((heard) => listen(async (event) => heard(event)));

function newTransaction(contract, name, transient = {}) {
  const entries = Object.entries(transient).map(([key, value]) => [key, Buffer.from(value)]);
  return contract.createTransaction(name).setTransient(Object.fromEntries(entries));
}

// Runs `meanwhile` between the endorsement and the submission, where the SDK starts to listen.
function submitAfter(meanwhile, contract, [name, ...args]) {
  const strategy = (...parts) => {
    const handler = DefaultEventHandlerStrategies.NETWORK_SCOPE_ALLFORTX(...parts);
    const start = handler.startListening.bind(handler);
    handler.startListening = () => start().then(meanwhile);
    return handler;
  };
  return contract.createTransaction(name).setEventHandler(strategy).submit(...args);
}

const uses = {
  evaluate: async ({ contract }, { args }) => text(await contract.evaluateTransaction(...args)),
  submit: async ({ contract }, { args }) => text(await contract.submitTransaction(...args)),

  async listen({ contract, network }, { args: [name, ...args], transient, nextBlock }) {
    const from = { startBlock: nextBlock };
    const event = first((listener) => contract.addContractListener(listener, from));
    const withPrivateData = { ...from, type: "private" };
    const block = first((listener) => network.addBlockListener(listener, withPrivateData));
    const transaction = newTransaction(contract, name, transient);
    await transaction.submit(...args);
    const { eventName, payload } = await event;
    const [{ transactionId, privateData }] = (await block).getTransactionEvents();
    const [{ value }] = privateData.ns_pvt_rwset[0].collection_pvt_rwset[0].rwset.writes;
    return {
      txId: transaction.getTransactionId(),
      event: [eventName, text(payload)],
      inBlock: [transactionId, text(value)],
    };
  },

  loseRace: ({ contract }, { args }) =>
    submitAfter(() => contract.submitTransaction(...args), contract, args),

  submitLate: ({ contract }, { args, afterMs }) =>
    submitAfter(() => sleep(afterMs - Date.now() + 100), contract, args),
};

async function answer(request) {
  const [certificate, privateKey] = request.credentials.map((path) => readFileSync(path, "utf8"));
  const gateway = new Gateway();
  try {
    await gateway.connect(request.connectionProfile, {
      identity: { type: "X.509", mspId: request.mspId, credentials: { certificate, privateKey } },
      discovery: { enabled: request.discovery, asLocalhost: false },
    });
    const network = await gateway.getNetwork("mychannel");
    const contract = network.getContract(request.chaincode);
    return await uses[request.use]({ contract, network }, request);
  } catch (error) {
    const { name, message, transactionCode } = error;
    return { thrown: name, message, transactionCode };
  } finally {
    gateway.disconnect();
  }
}

answer(JSON.parse(readFileSync(0))).then((result) => {
  // The SDK logs to stdout too, and leaves timers behind.
  process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit());
});
