export { sealed } from "./contract";
export { GuardError, SelvageError, SignerError, guardRefusal } from "./errors";
export type { SealMode } from "./match";
export { Sealer, type SealerOptions } from "./sealer";
