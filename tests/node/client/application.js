// An application on clients/node, which it loads from the project that `request.project` names.
import { createRequire } from "node:module";

import * as sdk from "@hyperledger/fabric-gateway";

const text = (bytes) => Buffer.from(bytes).toString();

async function committed(transaction) {
  const { code, transactionId } = await (await transaction.submit()).getStatus();
  return {
    code,
    txId: transactionId,
    bytes: Buffer.from(transaction.getBytes()).toString("base64"),
  };
}

const uses = {
  evaluate: async ({ contract }, args) => text(await contract.evaluateTransaction(...args)),
  submit: async ({ contract }, args) => text(await contract.submitTransaction(...args)),

  async submitAsync({ contract }, [name, ...args], options) {
    const commit = await contract.submitAsync(name, { arguments: args, ...options });
    return { result: text(commit.getResult()), code: (await commit.getStatus()).code };
  },

  async previewThenSubmit({ contract }, [name, ...args], options) {
    const proposal = contract.newProposal(name, { arguments: args, ...options });
    const [promisedId, preview] = [proposal.getTransactionId(), text(await proposal.evaluate())];
    return { promisedId, preview, ...(await committed(await proposal.endorse())) };
  },

  async offline({ contract, gateway, sealer, sign }, [name, ...args]) {
    const bytes = await sealer.seal(contract.newProposal(name, { arguments: args }).getBytes());
    const signature = await sign(gateway.newProposal(bytes).getDigest());
    return committed(await gateway.newSignedProposal(bytes, signature).endorse());
  },

  digest: ({ contract }, [name]) => contract.newProposal(name).getDigest(),

  // Another transaction commits between this one's endorsement and its submission.
  loseRace({ contract, wrap, gateway }, args) {
    const newProposal = (bytes) => ({
      async endorse() {
        const transaction = await gateway.newProposal(bytes).endorse();
        await contract.submitTransaction(...args);
        return transaction;
      },
    });
    return wrap({ newProposal }).submitTransaction(...args);
  },
};

export async function application({ gateway, network, sign }, request) {
  const selvage = createRequire(`${request.project}/`)("@selvage/fabric-gateway");
  const sealer = new selvage.Sealer(request.sealer);
  const plain = network.getContract(request.chaincode, "Probe");
  const wrap = (through) => selvage.sealed(plain, through, sealer);
  const parts = { contract: wrap(gateway), wrap, gateway, sealer, sign };
  try {
    return await uses[request.use](parts, request.args, request.options);
  } catch (error) {
    const { GuardError, SignerError } = selvage;
    const types = [GuardError, SignerError, sdk.CommitError, sdk.EndorseError, TypeError];
    const { code, retryable, message } = error;
    return { thrown: types.find((type) => error instanceof type)?.name, code, retryable, message };
  }
}

export function propose({ network }, { chaincode, args: [name, ...args], options }) {
  const proposal = network
    .getContract(chaincode)
    .newProposal(name, { arguments: args, ...options });
  return Buffer.from(proposal.getBytes()).toString("base64");
}
