// The steps of a transaction, apart, so that a test can reorder, repeat or spoil them.
import { createHash } from "node:crypto";

import { common, gateway as messages, peer } from "@hyperledger/fabric-protos";

const text = (bytes) => Buffer.from(bytes).toString();
const base64 = (bytes) => Buffer.from(bytes).toString("base64");
// A well-formed signature, by the right key, of something else.
const wrongSignature = (sign) => sign(createHash("sha256").update("something else").digest());

async function sealed(proposalBytes, { url, token, key, mode }) {
  const response = await fetch(`${url}/v1/seal/${encodeURIComponent(key)}`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ proposal: base64(proposalBytes), mode }),
  });
  if (!response.ok) {
    throw new Error(`the signer answered ${response.status}: ${await response.text()}`);
  }
  return Buffer.from((await response.json()).proposal, "base64");
}

function withTxId(proposalBytes, txId) {
  const proposed = messages.ProposedTransaction.deserializeBinary(proposalBytes);
  const proposal = peer.Proposal.deserializeBinary(proposed.getProposal().getProposalBytes_asU8());
  const header = common.Header.deserializeBinary(proposal.getHeader_asU8());
  const channelHeader = common.ChannelHeader.deserializeBinary(header.getChannelHeader_asU8());
  header.setChannelHeader(channelHeader.setTxId(txId).serializeBinary());
  proposal.setHeader(header.serializeBinary());
  proposed.getProposal().setProposalBytes(proposal.serializeBinary());
  return proposed.serializeBinary();
}

async function propose({ gateway, network, sign }, request) {
  const [name, ...args] = request.args ?? [];
  let bytes = request.proposal
    ? Buffer.from(request.proposal, "base64")
    : network
        .getContract(request.chaincode)
        .newProposal(name, { arguments: args, transientData: request.transient })
        .getBytes();
  if (request.txId) {
    bytes = withTxId(bytes, request.txId);
  }
  if (request.seal) {
    bytes = await sealed(bytes, request.seal);
  }
  return request.badSignature
    ? gateway.newSignedProposal(bytes, await wrongSignature(sign))
    : gateway.newProposal(bytes);
}

// Changes the chaincode's writes after they were endorsed. The client then signs the result.
function altered(transactionBytes, [from, to]) {
  const bytes = Buffer.from(transactionBytes);
  bytes.write(to, bytes.lastIndexOf(from));
  return bytes;
}

export async function evaluate(session, request) {
  return text(await (await propose(session, request)).evaluate());
}

export async function endorse(session, request) {
  const proposal = await propose(session, request);
  const transaction = await proposal.endorse();
  return {
    txId: transaction.getTransactionId(),
    result: text(transaction.getResult()),
    proposal: base64(proposal.getBytes()),
    transaction: base64(transaction.getBytes()),
  };
}

export async function submit({ gateway, sign }, request) {
  let bytes = Buffer.from(request.transaction, "base64");
  if (request.alter) {
    bytes = altered(bytes, request.alter);
  }
  const transaction = request.badSignature
    ? gateway.newSignedTransaction(bytes, await wrongSignature(sign))
    : gateway.newTransaction(bytes);
  const status = await (await transaction.submit()).getStatus();
  return { txId: status.transactionId, code: status.code, block: Number(status.blockNumber) };
}
