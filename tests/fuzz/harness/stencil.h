/* A stencil is a fuzzed input before its lengths, hashes and signatures are filled in.
 *
 * A mutation deep inside a message would otherwise break each length, hash and signature around it,
 * and never get past them. Every byte stands for itself but these five, which UTF-8 never has.
 * Any bytes at all are a stencil. The macros spell them, for seeds. */
#ifndef FUZZ_STENCIL_H
#define FUZZ_STENCIL_H

#include "base/bytes.h"

#define STEP(letter)     "\xfc" letter          /* starts the bytes for one of its steps */
#define QUOTE(byte)      "\xfb" byte            /* one of the five, as itself */
#define USE(name)        "\xfa" #name           /* what KEEP has stored */
#define GROUP(how, body) "\xf8" body "\xf9" how /* what a letter makes of some bytes */
#define KEEP(name, body) GROUP(#name, body)     /* under a capital letter; gives nothing */

/* Numbers are decimal text, which libFuzzer knows how to change. */
#define FIELD(number, body)   GROUP("f", #number ":" body)
#define NUMBER(number, value) GROUP("n", #number ":" value)
#define DELIMITED(body)       GROUP("l", body)
#define PREFIXED(body)        GROUP("w", body) /* four big-endian bytes of length */
#define DER(tag, body)        GROUP("d", tag body)
#define FRAME(head, body)     GROUP("h", head body) /* HTTP/2's; `head` is type, flags and stream */
#define BASE64(body)          GROUP("b", body)
#define HEX(body)             GROUP("x", body)
#define SHA_256(body)         GROUP("2", body)
#define SHA_384(body)         GROUP("3", body)
#define MAC(salt, body)       GROUP("m", salt body) /* HMAC-SHA-384, under 32 bytes */
#define REPEAT(count, body)   GROUP("*", #count ":" body)
#define CUT(len, body)        GROUP("c", #len ":" body)
/* XORs `len` bytes into `body`. */
#define PATCH(offset, len, bytes, body) GROUP("p", #offset ":" #len ":" bytes body)

/* From cast.h, where a key has a number. */
#define GENESIS                  GROUP("g", "")
#define PUBLIC_KEY(key)          GROUP("k", key)
#define KEY_ID(key)              GROUP("i", key)
#define RAW_PUBLIC_KEY(key)      GROUP("r", key)
#define EXPANDED_KEY(key)        GROUP("e", key)
#define SIGN(key, context, body) GROUP("s", key ":" context ":" body)

/* Calls `take` for each step, with bytes in an allocation of just their size. Whatever would be
 * too large, too deep or too costly is left out. */
void stencil_fill(slv_view stencil, void (*take)(uint8_t letter, slv_view bytes));

/* Both append a stencil that gives `bytes`. The second makes a FIELD of each that it finds. */
void stencil_write_quoted(slv_writer *out, slv_view bytes);
void stencil_write_protobuf(slv_writer *out, slv_view bytes);

#endif
