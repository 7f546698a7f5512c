/* Stencils of the messages that several targets' seeds are made of. docs/formats.md has the
 * layouts. A capital letter in a comment is what the piece keeps under that name. */
#ifndef FUZZ_PIECES_H
#define FUZZ_PIECES_H

#include "harness/cast.h"
#include "harness/stencil.h"

#define SIXTEEN_BYTES    "0123456789abcdef"
#define THIRTY_TWO_BYTES SIXTEEN_BYTES SIXTEEN_BYTES

/* Certificates. Nothing that reads these checks their signature. */
#define SEQUENCE(body)             DER("\x30", body)
#define OID(body)                  DER("\x06", body)
#define PEM(label, der)            "-----BEGIN " label "-----\n" BASE64(der) "\n-----END " label "-----\n"
#define ATTRIBUTE(type, tag, text) SEQUENCE(OID("\x55\x04" type) DER(tag, text))
#define NAME(common)               SEQUENCE(DER("\x31", ATTRIBUTE("\x03", "\x0c", common)))
#define ECDSA_WITH_SHA_256         SEQUENCE(OID("\x2a\x86\x48\xce\x3d\x04\x03\x02"))
#define VALIDITY                   SEQUENCE(DER("\x17", "260101000000Z") DER("\x17", "360101000000Z"))
#define CERTIFICATE_WITH(name, tail)                                                               \
    KEEP(Y, name)                                                                                  \
    KEEP(Z, ECDSA_WITH_SHA_256)                                                                    \
    SEQUENCE(SEQUENCE("\xa0\x03\x02\x01\x02\x02\x01\x01" USE(Z) USE(Y) VALIDITY USE(Y)             \
                          PUBLIC_KEY(CLASSICAL) tail) USE(Z) DER("\x03", "\0"))
#define CERTIFICATE(name)   CERTIFICATE_WITH(name, "")
#define EXTENSIONS(each)    DER("\xa3", SEQUENCE(each))
#define CA_ATTRIBUTES(text) SEQUENCE(OID("\x2a\x03\x04\x05\x06\x07\x08\x01") DER("\x04", text))
#define MEMBER_OF(msp_id, common, tail)                                                            \
    FIELD(1, msp_id) FIELD(2, PEM("CERTIFICATE", CERTIFICATE_WITH(NAME(common), tail)))

/* Transactions. C: the creator; T: the id; H and S: the two headers; I: the input. */
#define CREATOR(common) KEEP(C, MEMBER_OF("Org1MSP", common, ""))
#define CALL(nonce, chaincode, args)                                                               \
    KEEP(N, nonce)                                                                                 \
    KEEP(T, HEX(SHA_256(USE(N) USE(C))))                                                           \
    KEEP(S, FIELD(1, USE(C)) FIELD(2, USE(N)))                                                     \
    KEEP(Z, FIELD(2, FIELD(2, chaincode)))                                                         \
    KEEP(H, NUMBER(1, "3") FIELD(3, NUMBER(1, CAST_NOW)) FIELD(4, "lab") FIELD(5, USE(T))          \
                FIELD(7, USE(Z)))                                                                  \
    KEEP(I, FIELD(1, USE(Z) FIELD(3, args)))
#define ASSET_CALL(nonce) CALL(nonce, "asset", FIELD(1, "Create") FIELD(1, "one"))
#define HEADER            FIELD(1, FIELD(1, USE(H)) FIELD(2, USE(S)))

/* Seals I. D: the digest. */
#define SEAL(key, mode, more)                                                                      \
    KEEP(I, USE(I) FIELD(1001, NUMBER(1, "1") FIELD(2, KEY_ID(key)) NUMBER(3, mode) more))         \
    KEEP(D, SHA_384(PREFIXED(USE(H)) PREFIXED(USE(S)) PREFIXED(USE(I))))
#define SEAL_SIGNATURE(key) SIGN(key, "selvage seal v1", USE(D))
#define SEAL_INLINE(key)    SEAL(key, "1", "") KEEP(I, USE(I) FIELD(1002, SEAL_SIGNATURE(key)))
#define SEAL_FOR_ROLLUP     SEAL(CLIENT, "2", "")

#define SIGNED_PROPOSAL(transient, extension)                                                      \
    FIELD(1, HEADER FIELD(2, FIELD(1, USE(I)) transient) extension)
#define PROPOSED(transient) FIELD(1, USE(T)) FIELD(2, SIGNED_PROPOSAL(transient, ""))

#define WRITES(chaincode, rwset) FIELD(1, FIELD(2, FIELD(1, chaincode) rwset))
#define PUT_STATE                FIELD(2, FIELD(3, FIELD(1, "key") FIELD(3, "value")))
/* P: the proposal's payload; R: the response; J: its endorsements; X: their seals. */
#define ANSWERED_WITH(effects)                                                                     \
    KEEP(P, FIELD(1, USE(I)))                                                                      \
    KEEP(R, FIELD(1, SHA_256(USE(H) USE(S) USE(P))) FIELD(2, effects)) KEEP(J, "") KEEP(X, "")
#define CALL_PAYLOAD                                                                               \
    HEADER FIELD(2, FIELD(1, FIELD(1, USE(S))                                                      \
                                 FIELD(2, FIELD(1, USE(P)) FIELD(2, FIELD(1, USE(R)) USE(J)))))
#define ENVELOPE(effects) ANSWERED_WITH(effects) FIELD(1, CALL_PAYLOAD) FIELD(2, "signature")
#define ASSET_WRITE       ENVELOPE(WRITES("asset", PUT_STATE))

/* Seals in the envelope, after an ANSWERED_WITH. `how` is SIGNED_NOW or SIGNED_LATER. F: the seal;
 * D: its digest. */
#define SEAL_OVER(key, mode, context, covered)                                                     \
    KEEP(F, NUMBER(1, "1") FIELD(2, KEY_ID(key)) NUMBER(3, mode))                                  \
    KEEP(D, SHA_384(PREFIXED(context) PREFIXED(GENESIS) PREFIXED(USE(F)) covered)) USE(F)
#define SIGNED_LATER(key, context, covered) SEAL_OVER(key, "2", context, covered)
#define SIGNED_NOW(key, context, covered)                                                          \
    SEAL_OVER(key, "1", context, covered) FIELD(5, SIGN(key, context, USE(D)))
#define ADD_ENDORSEMENT(identity, seal)                                                            \
    KEEP(G, identity)                                                                              \
    KEEP(J, USE(J) FIELD(2, FIELD(1, USE(G)) FIELD(2, "signature")))                               \
    KEEP(X, USE(X) FIELD(1002, seal))
#define ENDORSERS_SEAL(how, key)                                                                   \
    how(key, "selvage endorsement seal v1", PREFIXED(SHA_384(USE(R))) PREFIXED(USE(G)))
#define ENDORSED_BY(how, key, common)                                                              \
    ADD_ENDORSEMENT(MEMBER_OF("Org1MSP", common, ""), ENDORSERS_SEAL(how, key))
/* The whole envelope of a call to the function Create. */
#define SEALED_CALL(how, key)                                                                      \
    KEEP(A, CALL_PAYLOAD)                                                                          \
    FIELD(1, USE(A))                                                                               \
    FIELD(2, "signature")                                                                          \
    FIELD(1001,                                                                                    \
          how(key, "selvage transaction seal v1",                                                  \
              PREFIXED(SHA_384(USE(A))) PREFIXED(USE(H)) PREFIXED(USE(S)) PREFIXED("Create")))     \
    USE(X)
#define DEAL(nonce) CALL(nonce, "deal", FIELD(1, "Create")) ANSWERED_WITH(WRITES("deal", PUT_STATE))

/* Records. B: the body. */
#define DRAFT(kind, signer, fields)                                                                \
    KEEP(B, FIELD(1, GENESIS) FIELD(2, "Org1MSP") FIELD(3, KEY_ID(signer)) fields)                 \
    NUMBER(1, "1") NUMBER(2, kind) FIELD(3, USE(B))
#define RECORD(kind, name, signer, fields)                                                         \
    DRAFT(kind, signer, fields) FIELD(4, SIGN(signer, "selvage " name " v1", USE(B)))

#define AS_ROLE(key, role)    FIELD(4, PUBLIC_KEY(key)) NUMBER(5, role) NUMBER(6, "9000000000")
#define AS_ISSUER             AS_ROLE(ISSUER, "1")
#define AS_CLIENT(key)        AS_ROLE(key, "2") FIELD(7, NAME("user")) FIELD(8, NAME("user"))
#define AS_WITNESS            AS_ROLE(WITNESS, "3")
#define ENROLMENT(signer, as) RECORD("1", "enrolment", signer, as)

#define AS_ENDORSER(key, common)                                                                   \
    AS_ROLE(key, "4") FIELD(7, NAME(common)) FIELD(8, NAME(common)) FIELD(10, "peer:7051")
#define ENROLMENT_2(signer, as)                                                                    \
    KEEP(B, FIELD(1, GENESIS) FIELD(2, "Org1MSP") FIELD(3, KEY_ID(signer)) as)                     \
    NUMBER(1, "2")                                                                                 \
    NUMBER(2, "1") FIELD(3, USE(B)) FIELD(4, SIGN(signer, "selvage enrolment v2", USE(B)))

#define FROM_BLOCK(key, block)         FIELD(4, KEY_ID(key)) NUMBER(5, block) FIELD(6, "lost")
#define REVOCATION(signer, key, block) RECORD("2", "revocation", signer, FROM_BLOCK(key, block))

#define LEAF(bytes)       SHA_384("\0" bytes)
#define NODE(left, right) SHA_384("\x01" left right)
/* Of the one seal D, and without its attachment. */
#define ROLLUP_BY(key, number, previous)                                                           \
    RECORD("64", "rollup", key,                                                                    \
           FIELD(4, SIXTEEN_BYTES) NUMBER(5, number) previous NUMBER(7, "1")                       \
               FIELD(8, LEAF(USE(D))))
#define ROLLUP(number, previous) ROLLUP_BY(CLIENT, number, previous)
/* The same as version 2, in which `successor` proves the client key's seal. */
#define SUCCESSORS_ROLLUP(successor)                                                               \
    KEEP(B,                                                                                        \
         FIELD(1, GENESIS) FIELD(2, "Org1MSP") FIELD(3, KEY_ID(successor)) FIELD(4, SIXTEEN_BYTES) \
             NUMBER(5, "1") NUMBER(7, "1") FIELD(8, LEAF(USE(D))) FIELD(9, KEY_ID(CLIENT)))        \
    NUMBER(1, "2")                                                                                 \
    NUMBER(2, "64") FIELD(3, USE(B)) FIELD(4, SIGN(successor, "selvage rollup v2", USE(B)))

#endif
