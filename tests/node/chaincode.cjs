// A chaincode that exposes the shim's calls one by one, so that tests can see what a peer makes
// of each. Run it with: fabric-chaincode-node server --chaincode-address=ADDR --chaincode-id=ID
"use strict";

const { randomUUID } = require("node:crypto");
const { setTimeout: sleep } = require("node:timers/promises");
const { Contract } = require("fabric-contract-api");

const { keysOf, takeSteps } = require("./steps.cjs");

class Probe extends Contract {
  async run({ stub }, script) {
    return takeSteps(stub, script);
  }

  async force({ stub }, script) {
    return takeSteps(stub, script, () => null);
  }

  async put({ stub }, key, value) {
    await stub.putState(key, Buffer.from(value));
  }

  async putMany({ stub }, prefix, count) {
    for (let n = 0; n < Number(count); n++) {
      await stub.putState(prefix + String(n).padStart(4, "0"), Buffer.from("x"));
    }
  }

  // No two peers agree.
  async putRandom(ctx, key) {
    await this.put(ctx, key, randomUUID());
  }

  async putTransient({ stub }, key) {
    await stub.putState(key, Buffer.from(`${stub.getTransient().get(key).length} bytes`));
  }

  async get({ stub }, key) {
    return (await stub.getState(key)).toString();
  }

  async remove({ stub }, key) {
    await stub.deleteState(key);
  }

  async increment(ctx, key) {
    const next = Number(await this.get(ctx, key)) + 1;
    await this.put(ctx, key, String(next));
    return next;
  }

  async putThenGet(ctx, key, value) {
    await this.put(ctx, key, value);
    return this.get(ctx, key);
  }

  async keys({ stub }, start, end) {
    return JSON.stringify(await keysOf(stub.getStateByRange(start, end)));
  }

  async page({ stub }, start, end, size, bookmark) {
    const results = stub.getStateByRangeWithPagination(start, end, Number(size), bookmark);
    const keys = await keysOf(results);
    return JSON.stringify({ keys, bookmark: (await results).metadata?.bookmark });
  }

  async pageThenPut(ctx, start, end, key) {
    await this.page(ctx, start, end, "1", "");
    await this.put(ctx, key, "x");
  }

  async countInto(ctx, start, end, key) {
    const keys = await keysOf(ctx.stub.getStateByRange(start, end));
    await this.put(ctx, key, String(keys.length));
  }

  // Abandons the query early, so that most of a long range is never read.
  async firstInto(ctx, start, end, key) {
    const results = await ctx.stub.getStateByRange(start, end);
    const { value } = await results.next();
    await results.close();
    await this.put(ctx, key, value.key);
  }

  async tag({ stub }, group, name) {
    await stub.putState(stub.createCompositeKey("tag", [group, name]), Buffer.from("x"));
  }

  async tagged({ stub }, group) {
    const keys = await keysOf(stub.getStateByPartialCompositeKey("tag", [group]));
    return JSON.stringify(keys.map((key) => stub.splitCompositeKey(key).attributes[1]));
  }

  async emit({ stub }, name, payload) {
    stub.setEvent(name, Buffer.from(payload));
  }

  async caller({ clientIdentity }) {
    return clientIdentity.getMSPID();
  }

  async refuse(ctx, reason) {
    throw new Error(reason);
  }

  async stall(ctx, milliseconds) {
    console.log("stalling");
    await sleep(Number(milliseconds));
  }

  async richQuery({ stub }) {
    await keysOf(stub.getQueryResult('{"selector":{}}'));
  }

  async history({ stub }) {
    await keysOf(stub.getHistoryForKey("key"));
  }

  async privateData({ stub }) {
    await stub.putPrivateData("collection", "key", Buffer.from("x"));
  }

  async callAnother({ stub }) {
    await stub.invokeChaincode("asset", ["ReadAsset", "key"]);
  }
}

module.exports.contracts = [Probe];
