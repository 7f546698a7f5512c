// A Caliper workload that writes a new key with each transaction.
"use strict";

const { WorkloadModuleBase } = require("@hyperledger/caliper-core");

class Writes extends WorkloadModuleBase {
  sent = 0;

  submitTransaction() {
    const { chaincode, prefix } = this.roundArguments;
    return this.sutAdapter.sendRequests({
      contractId: chaincode,
      contractFunction: "put",
      contractArguments: [`${prefix}-${this.workerIndex}-${this.sent++}`, "linen"],
    });
  }
}

module.exports.createWorkloadModule = () => new Writes();
