// Makes whichever calls of the Node shim a test lists. tests/probe-chaincode describes the format.
"use strict";

const COLLECTION = "shared";
const PAGE_SIZE = 2;

const text = async (value) => Buffer.from((await value) ?? "").toString();
const hex = async (value) => Buffer.from((await value) ?? "").toString("hex");

async function collect(results, pick) {
  const all = [];
  for await (const result of results) {
    all.push(await pick(result));
  }
  return all;
}

const keysOf = (results) => collect(results, ({ key }) => key);

async function page(results) {
  return { keys: await keysOf(results), bookmark: (await results).metadata?.bookmark };
}

async function call(stub, chaincode, ...args) {
  const response = await stub.invokeChaincode(chaincode, args);
  if (response.status >= 400) {
    throw new Error(response.message);
  }
  return text(response.payload);
}

const reads = {
  get: (stub, key) => text(stub.getState(key)),
  getPolicy: (stub, key) => hex(stub.getStateValidationParameter(key)),
  getPrivate: (stub, key) => text(stub.getPrivateData(COLLECTION, key)),
  getPrivateHash: (stub, key) => hex(stub.getPrivateDataHash(COLLECTION, key)),
  getPrivatePolicy: (stub, key) => hex(stub.getPrivateDataValidationParameter(COLLECTION, key)),
  range: (stub, start, end) => keysOf(stub.getStateByRange(start, end)),
  rangePage: (stub, start, end, bookmark) =>
    page(stub.getStateByRangeWithPagination(start, end, PAGE_SIZE, bookmark)),
  privateRange: (stub, start, end) => keysOf(stub.getPrivateDataByRange(COLLECTION, start, end)),
  query: (stub, query) => keysOf(stub.getQueryResult(query)),
  queryPage: (stub, query, bookmark) =>
    page(stub.getQueryResultWithPagination(query, PAGE_SIZE, bookmark)),
  history: (stub, key) => collect(stub.getHistoryForKey(key), ({ value }) => text(value)),
  call,
};

const writes = {
  put: (stub, key, value) => stub.putState(key, Buffer.from(value)),
  delete: (stub, key) => stub.deleteState(key),
  setPolicy: (stub, key, policy) => stub.setStateValidationParameter(key, Buffer.from(policy, "hex")),
  putPrivate: (stub, key) => stub.putPrivateData(COLLECTION, key, stub.getTransient().get("secret")),
  deletePrivate: (stub, key) => stub.deletePrivateData(COLLECTION, key),
  purgePrivate: (stub, key) => stub.purgePrivateData(COLLECTION, key),
  setPrivatePolicy: (stub, key, policy) =>
    stub.setPrivateDataValidationParameter(COLLECTION, key, Buffer.from(policy, "hex")),
  emit: (stub, name, payload) => stub.setEvent(name, Buffer.from(payload)),
  // The step goes on with no one waiting for it, or for its error.
  unawaited: (stub, ...step) => void take(stub, ...step),
};

async function take(stub, name, ...args) {
  const result = await (reads[name] ?? writes[name])(stub, ...args);
  return name in reads ? result : null;
}

async function takeSteps(stub, script, onError) {
  const results = [];
  for (const step of JSON.parse(script)) {
    results.push(await take(stub, ...step).catch(onError));
  }
  return JSON.stringify(results);
}

module.exports = { keysOf, takeSteps };
