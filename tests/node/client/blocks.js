// Reads blocks: through the SDK, and through Deliver itself for the positions that the SDK lacks.
import { createHash } from "node:crypto";

import { common, ledger, orderer, peer } from "@hyperledger/fabric-protos";

import { deadline } from "./profile.js";

function headerOf(envelope) {
  const payload = common.Envelope.deserializeBinary(envelope).getPayload_asU8();
  const header = common.Payload.deserializeBinary(payload).getHeader();
  return common.ChannelHeader.deserializeBinary(header.getChannelHeader_asU8());
}

const codesOf = (block) =>
  block.getMetadata().getMetadataList_asU8()[common.BlockMetadataIndex.TRANSACTIONS_FILTER];

function summary(block) {
  return {
    number: block.getHeader().getNumber(),
    txIds: block.getData().getDataList_asU8().map((envelope) => headerOf(envelope).getTxId()),
    codes: [...codesOf(block)],
    bytes: Buffer.from(block.serializeBinary()).toString("base64"),
  };
}

// Waits for blocks that do not exist yet.
export async function blocks({ network }, { start, count }) {
  const events = await network.getBlockEvents({ startBlock: BigInt(start) });
  const found = [];
  try {
    for await (const block of events) {
      if (found.push(summary(block)) === count) {
        break;
      }
    }
  } finally {
    events.close();
  }
  return found;
}

function keysWrittenBy(envelope) {
  const payload = common.Envelope.deserializeBinary(envelope).getPayload_asU8();
  const data = common.Payload.deserializeBinary(payload).getData_asU8();
  const [action] = peer.Transaction.deserializeBinary(data).getActionsList();
  const endorsed = peer.ChaincodeActionPayload.deserializeBinary(action.getPayload_asU8());
  const response = endorsed.getAction().getProposalResponsePayload_asU8();
  const effects = peer.ProposalResponsePayload.deserializeBinary(response).getExtension_asU8();
  const results = peer.ChaincodeAction.deserializeBinary(effects).getResults_asU8();
  return ledger.rwset.TxReadWriteSet.deserializeBinary(results)
    .getNsRwsetList()
    .map((space) => ledger.rwset.kvrwset.KVRWSet.deserializeBinary(space.getRwset_asU8()))
    .flatMap((set) => set.getWritesList().map((write) => write.getKey()));
}

// Watches new blocks until the key `until` is written. Of each transaction that writes a key with
// `prefix`, gives the validation code, the time that its client claims, and when its block came.
export async function watch({ network }, { start, prefix, until }) {
  const events = await network.getBlockEvents({ startBlock: BigInt(start) });
  const seen = [];
  try {
    for await (const block of events) {
      const arrivedMs = Date.now();
      const codes = codesOf(block);
      for (const [index, envelope] of block.getData().getDataList_asU8().entries()) {
        const keys = keysWrittenBy(envelope);
        if (keys.includes(until)) {
          return seen;
        }
        if (keys.some((key) => key.startsWith(prefix))) {
          const sentMs = headerOf(envelope).getTimestamp().toDate().getTime();
          seen.push({ code: codes[index], sentMs, arrivedMs });
        }
      }
    }
  } finally {
    events.close();
  }
  return seen;
}

function position(where) {
  const result = new orderer.SeekPosition();
  switch (where) {
    case "oldest":
      return result.setOldest(new orderer.SeekOldest());
    case "newest":
      return result.setNewest(new orderer.SeekNewest());
    default:
      return result.setSpecified(new orderer.SeekSpecified().setNumber(where));
  }
}

// Never waits. Gives the blocks and the status that ends them.
export async function seek({ client, network, sign }, { start, stop }) {
  const envelope = common.Envelope.deserializeBinary(network.newBlockEventsRequest().getBytes());
  const info = new orderer.SeekInfo()
    .setStart(position(start))
    .setStop(position(stop))
    .setBehavior(orderer.SeekInfo.SeekBehavior.FAIL_IF_NOT_READY);
  const payload = common.Payload.deserializeBinary(envelope.getPayload_asU8())
    .setData(info.serializeBinary())
    .serializeBinary();
  envelope.setPayload(payload);
  envelope.setSignature(await sign(createHash("sha256").update(payload).digest()));

  const { path, requestSerialize, responseDeserialize } = peer.DeliverService.deliver;
  const call = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, deadline());
  call.end(envelope);
  const result = { blocks: [] };
  for await (const response of call) {
    if (response.hasBlock()) {
      result.blocks.push(summary(response.getBlock()));
    } else {
      result.status = response.getStatus();
    }
  }
  return result;
}
