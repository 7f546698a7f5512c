//! Gathers the peers' C libraries into one archive. The benchmark calls no Rust.

extern crate aws_lc_sys;
extern crate pqcrypto_mldsa;
