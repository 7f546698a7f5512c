// An application that knows only the official SDK, and nothing of seals.
import { setTimeout as sleep } from "node:timers/promises";

import * as sdk from "@hyperledger/fabric-gateway";

const text = (bytes) => Buffer.from(bytes).toString();

async function first(events) {
  try {
    return (await events[Symbol.asyncIterator]().next()).value;
  } finally {
    events.close();
  }
}

async function committed(commit) {
  const { transactionId, blockNumber } = await commit.getStatus();
  return { txId: transactionId, block: Number(blockNumber), result: text(commit.getResult()) };
}

// Runs `meanwhile` between the endorsement and the submission, where the second signature is made.
function submitAfter(meanwhile, { client, gateway, network, contract, sign }, name, options) {
  let signatures = 0;
  async function signer(digest) {
    if (++signatures === 2) {
      await meanwhile();
    }
    return sign(digest);
  }
  return sdk
    .connect({ client, identity: gateway.getIdentity(), signer })
    .getNetwork(network.getName())
    .getContract(contract.getChaincodeName())
    .submit(name, options);
}

const uses = {
  evaluate: async ({ contract }, name, options) => text(await contract.evaluate(name, options)),
  submit: async ({ contract }, name, options) => text(await contract.submit(name, options)),

  // Listens before the transaction, and reads its block in each form after it.
  async listen({ contract, network }, name, options) {
    const live = await network.getChaincodeEvents(contract.getChaincodeName(), {
      startBlock: BigInt(options.nextBlock),
    });
    const commit = await committed(await contract.submitAsync(name, options));
    const from = { startBlock: BigInt(commit.block) };
    const { transactionId, eventName, payload } = await first(live);
    const block = await first(await network.getBlockEvents(from));
    const filtered = await first(await network.getFilteredBlockEvents(from));
    const withPrivate = await first(await network.getBlockAndPrivateDataEvents(from));
    const [space] = withPrivate.getPrivateDataMapMap().get(0).getNsPvtRwsetList();
    return {
      ...commit,
      event: [transactionId, eventName, text(payload)],
      wholeBlock: text(block.serializeBinary()),
      filteredIds: filtered.getFilteredTransactionsList().map((each) => each.getTxid()),
      privateWrites: text(space.getCollectionPvtRwsetList()[0].getRwset_asU8()),
    };
  },

  // Each step travels as bytes to a connection that has no key, and is signed elsewhere.
  async offline({ client, gateway, contract, sign }, name, options) {
    const keyless = sdk.connect({ client, identity: gateway.getIdentity() });
    const signed = async (step) => [step.getBytes(), await sign(step.getDigest())];
    const unsigned = contract.newProposal(name, options);
    const proposal = keyless.newSignedProposal(...(await signed(unsigned)));
    const transaction = keyless.newSignedTransaction(...(await signed(await proposal.endorse())));
    const commit = keyless.newSignedCommit(...(await signed(await transaction.submit())));
    return (await commit.getStatus()).transactionId;
  },

  loseRace: (session, name, options) =>
    submitAfter(() => session.contract.submit(name, options), session, name, options),

  submitLate: (session, name, options) =>
    submitAfter(() => sleep(options.afterMs - Date.now() + 100), session, name, options),
};

export async function ordinary(session, { chaincode, use, args: [name, ...args], options }) {
  const contract = session.network.getContract(chaincode);
  try {
    return await uses[use]({ ...session, contract }, name, { arguments: args, ...options });
  } catch (error) {
    const details = (error.details ?? []).map(({ mspId, message }) => [mspId, message]);
    return { thrown: error.name, code: error.code, message: error.message, details };
  }
}
