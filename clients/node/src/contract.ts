import {
  CommitError,
  type Contract,
  type Gateway,
  type Proposal,
  type Status,
  StatusCode,
} from "@hyperledger/fabric-gateway";

import { guardRefusal } from "./errors";
import type { Sealer } from "./sealer";

function throwTyped(error: unknown): never {
  throw guardRefusal(error) ?? error;
}

function commitError({ code, transactionId }: Status): CommitError {
  const name = Object.entries(StatusCode).find(([, value]) => value === code)?.[0] ?? code;
  const message = `transaction ${transactionId} is in a block, but invalid: ${name}`;
  return new CommitError({ code, transactionId, message });
}

// `newProposal` cannot wait for a signer, nor know whether a query or a submission will follow.
// So the seal is added by `endorse`, which keeps the transaction id.
function sealedOnEndorsement(proposal: Proposal, gateway: Gateway, sealer: Sealer): Proposal {
  const unsigned = proposal.getBytes(); // now, because `evaluate` signs the proposal in place
  return {
    getTransactionId: () => proposal.getTransactionId(),
    getBytes: () => Uint8Array.from(unsigned),
    getDigest() {
      throw new TypeError(
        "a signature of this digest would make an unsealed transaction; to sign off-line, take " +
          "the digest of gateway.newProposal(await sealer.seal(proposal.getBytes()))",
      );
    },
    evaluate: (options) => proposal.evaluate(options).catch(throwTyped),
    async endorse(options) {
      const withSeal = gateway.newProposal(await sealer.seal(unsigned));
      return withSeal.endorse(options).catch(throwTyped);
    },
  };
}

/**
 * A Contract that seals what it submits, and does not seal what it evaluates.
 *
 * @param gateway The one that `contract` came from. Only it can take a sealed proposal back in.
 */
export function sealed(contract: Contract, gateway: Gateway, sealer: Sealer): Contract {
  if (typeof gateway?.newProposal !== "function" || typeof sealer?.seal !== "function") {
    throw new TypeError("sealed() takes a contract, its gateway and a Sealer");
  }
  const self: Contract = {
    getChaincodeName: () => contract.getChaincodeName(),
    getContractName: () => contract.getContractName(),
    newProposal: (name, options) =>
      sealedOnEndorsement(contract.newProposal(name, options), gateway, sealer),

    evaluateTransaction: (name, ...args) => self.evaluate(name, { arguments: args }),
    evaluate: (name, options) => contract.evaluate(name, options).catch(throwTyped),

    submitTransaction: (name, ...args) => self.submit(name, { arguments: args }),
    submitAsync: async (name, options) =>
      (await self.newProposal(name, options).endorse()).submit(),
    async submit(name, options) {
      const commit = await self.submitAsync(name, options);
      const status = await commit.getStatus();
      if (status.successful) {
        return commit.getResult();
      }
      throw commitError(status);
    },
  };
  return self;
}
