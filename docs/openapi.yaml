openapi: 3.1.0
info:
  title: Selvage signer
  version: "1"
  description: >-
    Seals Hyperledger Fabric proposals, and signs and verifies as Vault's Transit engine does.
    POST and PUT mean the same. The routes that list also take the method LIST, which OpenAPI cannot
    describe.
    http-api.md, beside this file, has the meaning of each field and error code.
servers:
  - url: http://127.0.0.1:7800
security:
  - bearer: []
  - vaultToken: []

paths:
  /v1/seal/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &seal
      summary: Seal a proposal
      description: Needs the operation `seal`.
      requestBody: {$ref: "#/components/requestBodies/Seal"}
      responses:
        "200": {$ref: "#/components/responses/Sealed"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *seal

  /v1/seal-transaction:
    post: &sealTransaction
      summary: Seal a transaction, with the named key or the one that is enrolled to its creator
      description: Needs the operation `seal`.
      requestBody: {$ref: "#/components/requestBodies/SealTransaction"}
      responses:
        "200": {$ref: "#/components/responses/Seal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *sealTransaction

  /v1/seal-transaction/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: *sealTransaction
    put: *sealTransaction

  /v1/seal-endorsement:
    post: &sealEndorsement
      summary: Seal an endorsement, with the named key or the one that is enrolled to its endorser
      description: Needs the operation `seal`.
      requestBody: {$ref: "#/components/requestBodies/SealEndorsement"}
      responses:
        "200": {$ref: "#/components/responses/Seal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *sealEndorsement

  /v1/seal-endorsement/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: *sealEndorsement
    put: *sealEndorsement

  /v1/seal-configuration:
    post: &sealConfiguration
      summary: Seal a signature on a configuration update, with the named key or its signer's
      description: Needs the operation `seal`.
      requestBody: {$ref: "#/components/requestBodies/SealConfiguration"}
      responses:
        "200": {$ref: "#/components/responses/Seal"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *sealConfiguration

  /v1/seal-configuration/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: *sealConfiguration
    put: *sealConfiguration

  /v1/drain:
    post: &drainAll
      summary: Post every key's roll-ups now, and wait for their blocks
      description: Needs the operation `admin`.
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Drained"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *drainAll

  /v1/drain/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &drain
      summary: Post one key's roll-ups now, and wait for their blocks
      description: Needs the operation `rotate`.
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Drained"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *drain

  /v1/transit/sign/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &sign
      summary: Sign with a key that has no role
      description: Needs the operation `sign`.
      requestBody: {$ref: "#/components/requestBodies/Sign"}
      responses:
        "200": {$ref: "#/components/responses/Signed"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *sign

  /v1/transit/sign/{key}/{hash_algorithm}:
    parameters:
      - $ref: "#/components/parameters/Key"
      - $ref: "#/components/parameters/Hash"
    post: *sign
    put: *sign

  /v1/transit/verify/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &verify
      summary: Verify with a key that has no role
      description: Needs the operation `verify`.
      requestBody: {$ref: "#/components/requestBodies/Verify"}
      responses:
        "200": {$ref: "#/components/responses/Verified"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *verify

  /v1/transit/verify/{key}/{hash_algorithm}:
    parameters:
      - $ref: "#/components/parameters/Key"
      - $ref: "#/components/parameters/Hash"
    post: *verify
    put: *verify

  /v1/transit/keys:
    get:
      summary: List the keys that the token may read
      description: Needs the operation `read`.
      parameters:
        - name: list
          in: query
          description: With it, an empty list is a 404, as in Vault.
          schema: {const: "true", type: string}
        - name: after
          in: query
          description: Lists only names that sort after this, by their bytes.
          schema: {type: string}
        - name: limit
          in: query
          description: Lists at most so many. 0 or less lists all.
          schema: {type: integer, format: int64}
      responses:
        "200": {$ref: "#/components/responses/Keys"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}

  /v1/transit/keys/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    get:
      summary: Read a key
      description: Needs the operation `read`.
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    post: &create
      summary: Create a key, or find it there with the same settings
      description: Needs the operation `create`.
      requestBody: {$ref: "#/components/requestBodies/CreateKey"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *create

  /v1/transit/keys/{key}/rotate:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &rotate
      summary: Add a version
      description: Needs the operation `rotate`.
      requestBody: {$ref: "#/components/requestBodies/Nothing"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *rotate

  /v1/transit/keys/{key}/config:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &configure
      summary: Set how a key seals
      description: Needs the operation `create`.
      requestBody: {$ref: "#/components/requestBodies/KeyConfig"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *configure

  /v1/transit/keys/{key}/import:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &import
      summary: Store a private key
      description: Needs the operation `import`.
      requestBody: {$ref: "#/components/requestBodies/ImportKey"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *import

  /v1/transit/keys/{key}/enrolment:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &enrolment
      summary: Store the enrolment of a version
      description: Needs the operation `enrol`.
      requestBody: {$ref: "#/components/requestBodies/Enrolment"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *enrolment

  /v1/stop:
    post: &stop
      summary: Stop a version for good, ahead of its revocation
      description: Needs the operation `enrol` on that key.
      requestBody: {$ref: "#/components/requestBodies/KeyId"}
      responses:
        "200": {$ref: "#/components/responses/Stopped"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *stop

  /v1/revocations:
    post: &revocation
      summary: Stop the version that a revocation names
      description: Needs the operation `enrol` on that key.
      requestBody: {$ref: "#/components/requestBodies/Record"}
      responses:
        "200": {$ref: "#/components/responses/Revoked"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *revocation

  /v1/issue/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &issue
      summary: Have an issuer sign enrolments and revocations
      description: Needs the operation `issue`.
      requestBody: {$ref: "#/components/requestBodies/Drafts"}
      responses:
        "200": {$ref: "#/components/responses/Issued"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *issue

  /v1/checkpoint/{key}:
    parameters:
      - $ref: "#/components/parameters/Key"
    post: &checkpoint
      summary: Have a witness sign a checkpoint's statement
      description: Needs the operation `checkpoint`.
      requestBody: {$ref: "#/components/requestBodies/Draft"}
      responses:
        "200": {$ref: "#/components/responses/Witnessed"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *checkpoint

  /v1/tokens:
    get:
      summary: List the tokens
      description: Needs the operation `admin`.
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}

  /v1/tokens/{name}:
    parameters:
      - $ref: "#/components/parameters/TokenName"
    post: &token
      summary: Create a token
      description: Needs the operation `admin`.
      requestBody: {$ref: "#/components/requestBodies/Policy"}
      responses:
        "200": {$ref: "#/components/responses/NewToken"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}
    put: *token
    delete:
      summary: Revoke a token
      description: Needs the operation `admin`.
      responses:
        "204": {description: Revoked.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "5XX": {$ref: "#/components/responses/Failure"}

  /healthz:
    get:
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "5XX": {$ref: "#/components/responses/Failure"}

  /readyz:
    get:
      summary: Whether it should be sent requests
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "5XX": {$ref: "#/components/responses/Failure"}

  /metrics:
    get:
      summary: Metrics for Prometheus
      security: []
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        "5XX": {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    vaultToken: {type: apiKey, in: header, name: X-Vault-Token}

  parameters:
    Key: {name: key, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    TokenName: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    Hash: {name: hash_algorithm, in: path, required: true, schema: {$ref: "#/components/schemas/Hash"}}

  requestBodies:
    Nothing:
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
    Seal:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [proposal]
            properties:
              proposal: {$ref: "#/components/schemas/Bytes"}
              mode: {$ref: "#/components/schemas/SealMode"}
    SealTransaction:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [genesis, hash, channel_header, signature_header]
            properties:
              genesis: {$ref: "#/components/schemas/Bytes"}
              hash: {$ref: "#/components/schemas/Bytes"}
              channel_header: {$ref: "#/components/schemas/Bytes"}
              signature_header: {$ref: "#/components/schemas/Bytes"}
              function: {$ref: "#/components/schemas/Bytes"}
              is_init: {$ref: "#/components/schemas/Flag"}
              mode: {$ref: "#/components/schemas/SealMode"}
    SealEndorsement:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [genesis, hash, endorser]
            properties:
              genesis: {$ref: "#/components/schemas/Bytes"}
              hash: {$ref: "#/components/schemas/Bytes"}
              endorser: {$ref: "#/components/schemas/Bytes"}
              transient: {$ref: "#/components/schemas/Bytes"}
              channel_header: {$ref: "#/components/schemas/Bytes"}
              signature_header: {$ref: "#/components/schemas/Bytes"}
              mode: {$ref: "#/components/schemas/SealMode"}
    SealConfiguration:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [genesis, hash, signature_header]
            properties:
              genesis: {$ref: "#/components/schemas/Bytes"}
              hash: {$ref: "#/components/schemas/Bytes"}
              signature_header: {$ref: "#/components/schemas/Bytes"}
    Sign:
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              input: {$ref: "#/components/schemas/Bytes"}
              key_version: {type: [integer, string], minimum: 0, pattern: "^[0-9]+$", default: 0}
              signature_context: {$ref: "#/components/schemas/SignatureContext"}
              context: {$ref: "#/components/schemas/NoContext"}
              prehashed: {$ref: "#/components/schemas/Flag"}
              hash_algorithm: {$ref: "#/components/schemas/Hash"}
              marshaling_algorithm: {enum: [asn1, jws], default: asn1}
              algorithm: {$ref: "#/components/schemas/Hash", deprecated: true}
              signature_algorithm: {type: string, description: RSA's. It has no effect.}
              salt_length: {type: [string, integer], description: RSA's. It has no effect.}
              batch_input:
                type: array
                minItems: 1
                maxItems: 1000
                items:
                  type: object
                  additionalProperties: false
                  required: [input]
                  properties:
                    input: {$ref: "#/components/schemas/Bytes"}
                    signature_context: {$ref: "#/components/schemas/SignatureContext"}
                    context: {$ref: "#/components/schemas/NoContext"}
                    reference: {type: string}
    Verify:
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              input: {$ref: "#/components/schemas/Bytes"}
              signature: {$ref: "#/components/schemas/Signature"}
              signature_context: {$ref: "#/components/schemas/SignatureContext"}
              context: {$ref: "#/components/schemas/NoContext"}
              prehashed: {$ref: "#/components/schemas/Flag"}
              hash_algorithm: {$ref: "#/components/schemas/Hash"}
              marshaling_algorithm: {enum: [asn1, jws], default: asn1}
              algorithm: {$ref: "#/components/schemas/Hash", deprecated: true}
              signature_algorithm: {type: string, description: RSA's. It has no effect.}
              salt_length: {type: [string, integer], description: RSA's. It has no effect.}
              batch_input:
                type: array
                minItems: 1
                maxItems: 1000
                items:
                  type: object
                  additionalProperties: false
                  required: [signature]
                  properties:
                    input: {$ref: "#/components/schemas/Bytes"}
                    signature: {$ref: "#/components/schemas/Signature"}
                    signature_context: {$ref: "#/components/schemas/SignatureContext"}
                    context: {$ref: "#/components/schemas/NoContext"}
                    reference: {type: string}
              name: {$ref: "#/components/schemas/Name", description: The path's key again.}
    CreateKey:
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              type:
                default: ml-dsa-65
                anyOf:
                  - $ref: "#/components/schemas/KeyType"
                  - enum: [ml-dsa, mldsa-44, mldsa-65, mldsa-87]
              parameter_set: {enum: ["44", "65", "87"], description: For the type ml-dsa.}
              role: {enum: [none, client, endorser, issuer, witness], default: none}
              seal_mode: {$ref: "#/components/schemas/SealMode"}
              derived: {$ref: "#/components/schemas/Off"}
              convergent_encryption: {$ref: "#/components/schemas/Off"}
              exportable: {$ref: "#/components/schemas/Off"}
              allow_plaintext_backup: {$ref: "#/components/schemas/Off"}
              auto_rotate_period: {$ref: "#/components/schemas/Off"}
              key_size: {$ref: "#/components/schemas/Off"}
    ImportKey:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [private_key]
            properties:
              private_key: {type: string, description: Unencrypted PEM.}
              role: {enum: [none, client, endorser, issuer, witness], default: none}
              seal_mode: {$ref: "#/components/schemas/SealMode"}
    KeyConfig:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [seal_mode]
            additionalProperties: false
            properties:
              seal_mode: {$ref: "#/components/schemas/SealMode"}
    Drafts:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [drafts]
            properties:
              drafts:
                type: array
                minItems: 1
                maxItems: 100
                items: {$ref: "#/components/schemas/Bytes"}
    Draft:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [draft]
            properties:
              draft: {$ref: "#/components/schemas/Bytes"}
    Record:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [record]
            properties:
              record: {$ref: "#/components/schemas/Bytes"}
    Enrolment:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [record]
            properties:
              record: {$ref: "#/components/schemas/Bytes"}
              channel: {type: string, maxLength: 249}
              valid_until: {$ref: "#/components/schemas/Time"}
    KeyId:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [key_id]
            properties:
              key_id: {type: string, pattern: "^[0-9a-fA-F]{32}$"}
    Policy:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [operations, keys]
            properties:
              operations: {$ref: "#/components/schemas/Operations"}
              keys: {$ref: "#/components/schemas/KeyPatterns"}
              channels: {$ref: "#/components/schemas/Scope"}
              chaincodes: {$ref: "#/components/schemas/Scope"}
              functions: {$ref: "#/components/schemas/Scope"}

  responses:
    Healthy:
      description: It does.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {const: ok}
    Drained:
      description: No seal from before the request waits any more
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data:
                type: object
                required: [block, lost]
                properties:
                  lost:
                    description: The seals of these keys that were altered in the journal, and stay unproven
                    type: integer
                  block:
                    description: The last with one of these roll-ups since the signer started, or 0
                    type: integer
                    minimum: 0
    Sealed:
      description: The sealed proposal, still to be signed by its creator.
      content:
        application/json:
          schema:
            type: object
            required: [proposal, tx_id, mode]
            properties:
              mode: {enum: [inline, rollup]}
              fallback:
                description: Why the seal is inline, when it was to be rolled up
                enum: [backlog_full, journal_unavailable, unknown_channel, other_genesis]
              proposal: {$ref: "#/components/schemas/Bytes"}
              tx_id: {type: string}
    Seal:
      description: The Seal message with its signature, and the key that made it.
      content:
        application/json:
          schema:
            type: object
            required: [seal, key, algorithm, enrolment_version, mode]
            properties:
              algorithm: {type: string}
              enrolment_version: {type: integer, description: 0 if the key has no enrolment}
              mode: {enum: [inline, rollup]}
              fallback:
                description: Why the seal is inline, when it was to be rolled up
                enum: [backlog_full, journal_unavailable, unknown_channel, other_genesis]
              seal: {$ref: "#/components/schemas/Bytes"}
              key: {$ref: "#/components/schemas/Name"}
    Signed:
      description: A signature, or a result for each item.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              data:
                oneOf:
                  - $ref: "#/components/schemas/SignResult"
                  - type: object
                    required: [batch_results]
                    properties:
                      batch_results:
                        type: array
                        items:
                          required: [reference]
                          properties:
                            reference: {type: string}
                            key_version: {type: integer, description: 0 beside an error.}
                          anyOf:
                            - $ref: "#/components/schemas/SignResult"
                            - $ref: "#/components/schemas/ItemError"
    Verified:
      description: A verdict, or one for each item.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              data:
                oneOf:
                  - $ref: "#/components/schemas/VerifyResult"
                  - type: object
                    required: [batch_results]
                    properties:
                      batch_results:
                        type: array
                        items:
                          required: [reference]
                          properties:
                            reference: {type: string}
                            error: {type: string}
                          anyOf:
                            - $ref: "#/components/schemas/VerifyResult"
                            - $ref: "#/components/schemas/ItemError"
    Key:
      description: The key, with its versions.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              data:
                $ref: "#/components/schemas/Key"
    Keys:
      description: The keys, by name.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              data:
                type: object
                required: [keys, key_info]
                properties:
                  keys: {type: array, items: {$ref: "#/components/schemas/Name"}}
                  key_info: {type: object, additionalProperties: {$ref: "#/components/schemas/KeyInfo"}}
    Stopped:
      description: The version, and its seals that may still be on their way to a block.
      content:
        application/json:
          schema:
            type: object
            required: [name, version, recent_seals, unlisted_age_ms]
            properties:
              name: {$ref: "#/components/schemas/Name"}
              version: {type: integer, minimum: 1}
              recent_seals:
                type: array
                maxItems: 1000
                items:
                  type: object
                  required: [channel, tx_id, age_ms]
                  properties:
                    channel: {type: string}
                    tx_id: {type: string}
                    age_ms: {type: integer, minimum: 0}
              unlisted_age_ms: {type: [integer, "null"], minimum: 0}
    Revoked:
      description: The name of the key whose version is now revoked.
      content:
        application/json:
          schema:
            type: object
            required: [name]
            properties:
              name: {$ref: "#/components/schemas/Name"}
    Issued:
      description: The signed records, in the order of their drafts.
      content:
        application/json:
          schema:
            type: object
            required: [records]
            properties:
              records: {type: array, items: {$ref: "#/components/schemas/Bytes"}}
    Witnessed:
      description: The signed statement.
      content:
        application/json:
          schema:
            type: object
            required: [record]
            properties:
              record: {$ref: "#/components/schemas/Bytes"}
    NewToken:
      description: The token itself, this once.
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data:
                $ref: "#/components/schemas/Token"
                required: [token]
                properties:
                  token: {type: string, pattern: ^slvt_}
    Tokens:
      description: The tokens, by name.
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
    BadRequest:
      description: The request is wrong.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - invalid_json
                  - invalid_field
                  - invalid_name
                  - invalid_proposal
                  - invalid_key
                  - invalid_enrolment
                  - invalid_revocation
                  - invalid_draft
                  - enrolment_mismatch
                  - unsupported_mode
                  - invalid_signature
                  - unknown_key
                  - unknown_version
                  - too_many_versions
                  - too_many_channels
                  - batch_too_large
    Forbidden:
      description: The token, or the key, may not do this.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - missing_token
                  - invalid_token
                  - permission_denied
                  - out_of_scope
                  - wrong_role
                  - not_enrolled
                  - enrolment_expired
                  - key_revoked
                  - wrong_identity
                  - not_issuable
    NotFound:
      description: It is not there. With X-Vault-Request, key_not_found has only `errors`.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties:
              code:
                enum:
                  - unknown_route
                  - key_not_found
                  - no_key_for_identity
                  - token_not_found
    WrongMethod:
      description: The answer to any method that a path lacks.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - method_not_allowed
    Conflict:
      description: The name, or the private key, is taken.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - key_exists
                  - token_exists
    TooLarge:
      description: The body is over the limit.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - body_too_large
    Failure:
      description: The signer's own failure, never the caller's. A 503 is worth another try.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            required: [code, hint]
            properties:
              code:
                enum:
                  - internal_error
                  - overloaded
                  - keystore_unavailable
                  - log_unavailable
                  - not_drained
                  - not_caught_up
                  - not_ready

  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9_.@-]*$", maxLength: 128}
    Bytes: {type: string, contentEncoding: base64, format: byte}
    Time: {type: string, format: date-time}
    Flag: {enum: [false, true, "false", "true"], default: false}
    "Off":
      enum: [false, "false", 0, "0", 0s]
      description: A setting of Vault's that the signer does not offer.
    NoContext: {const: "", description: Vault's context for deriving keys. It is not FIPS 204's.}
    SignatureContext:
      $ref: "#/components/schemas/Bytes"
      maxLength: 340
      description: FIPS 204's context, of up to 255 bytes. Not with ecdsa-p256 or mldsa-mu.
    Signature: {type: string, pattern: "^vault:v[0-9]+:[A-Za-z0-9+/_-]*={0,2}$"}
    Hash:
      enum: [sha2-224, sha2-256, sha2-384, sha2-512, sha3-224, sha3-256, sha3-384, sha3-512,
             mldsa-mu, none]
    KeyType: {enum: [ml-dsa-44, ml-dsa-65, ml-dsa-87, ml-dsa-65-ecdsa-p256, ecdsa-p256]}
    SealMode: {enum: [inline, rollup, auto]}
    Operations:
      type: array
      minItems: 1
      uniqueItems: true
      items: {enum: [seal, sign, verify, read, create, rotate, import, enrol, issue, checkpoint, admin]}
    KeyPatterns:
      type: array
      minItems: 1
      maxItems: 1000
      items: {type: string, pattern: "^([A-Za-z0-9_][A-Za-z0-9_.@-]*[*]?|[*])$"}
    Scope:
      type: array
      description: What the token's seals are held to. Left out, it allows everything.
      minItems: 1
      maxItems: 1000
      items: {type: string, minLength: 1, maxLength: 256}
    Token:
      type: object
      required: [name, creation_time, operations, keys]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        creation_time: {$ref: "#/components/schemas/Time"}
        operations: {type: array, items: {type: string}}
        keys: {$ref: "#/components/schemas/KeyPatterns"}
        channels: {$ref: "#/components/schemas/Scope"}
        chaincodes: {$ref: "#/components/schemas/Scope"}
        functions: {$ref: "#/components/schemas/Scope"}
    Envelope:
      type: object
      required: [request_id, lease_id, renewable, lease_duration, data, wrap_info, warnings, auth,
                 mount_type]
      properties:
        request_id: {type: string}
        lease_id: {const: ""}
        renewable: {const: false}
        lease_duration: {const: 0}
        wrap_info: {type: "null"}
        warnings: {type: "null"}
        auth: {type: "null"}
        mount_type: {const: transit}
    SignResult:
      type: object
      required: [signature, key_version]
      properties:
        signature: {$ref: "#/components/schemas/Signature"}
        key_version: {type: integer, minimum: 1}
    VerifyResult:
      type: object
      required: [valid]
      properties:
        valid: {type: boolean}
    ItemError:
      type: object
      required: [error, code]
      properties:
        error: {type: string}
        code: {enum: [invalid_field, invalid_signature, unknown_version]}
    KeyInfo:
      type: object
      required: [name, type, role, seal_mode, latest_version, sealing_version, imported_key,
                 stopped_versions]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        type: {$ref: "#/components/schemas/KeyType"}
        role: {enum: [null, client, endorser, issuer, witness]}
        seal_mode: {$ref: "#/components/schemas/SealMode"}
        latest_version: {type: integer, minimum: 1}
        sealing_version: {type: integer, minimum: 1}
        imported_key: {type: boolean}
        stopped_versions: {type: array, items: {type: integer, minimum: 1}}
    Key:
      $ref: "#/components/schemas/KeyInfo"
      required: [keys, channels]
      properties:
        channels:
          type: array
          items:
            $ref: "#/components/schemas/Channel"
            required: [sealing_version]
            properties:
              sealing_version: {type: integer, minimum: 1}
        keys: {type: object, additionalProperties: {$ref: "#/components/schemas/KeyVersion"}}
        supports_signing: {const: true}
        supports_encryption: {const: false}
        supports_decryption: {const: false}
        supports_derivation: {const: false}
        derived: {const: false}
        exportable: {const: false}
        deletion_allowed: {const: false}
        allow_plaintext_backup: {const: false}
        auto_rotate_period: {const: 0}
        min_available_version: {const: 0}
        min_encryption_version: {const: 0}
        min_decryption_version: {const: 1}
    KeyVersion:
      type: object
      required: [name, creation_time, public_key, key_id, revoked, stopped, enrolment, channels]
      properties:
        name: {type: string}
        creation_time: {$ref: "#/components/schemas/Time"}
        public_key: {type: string, description: A SubjectPublicKeyInfo in PEM.}
        key_id: {type: string, pattern: "^[0-9a-f]{32}$"}
        certificate_chain: {const: ""}
        hybrid_public_key: {const: ""}
        revoked: {type: boolean}
        stopped: {type: boolean}
        enrolment: &enrolmentFields
          type: [object, "null"]
          required: [msp_id, cert_subject, cert_issuer, expires, valid_until, record]
          properties:
            msp_id: {type: string}
            cert_subject: {type: [string, "null"]}
            cert_issuer: {type: [string, "null"]}
            cert_attributes: {type: [string, "null"]}
            address: {type: [string, "null"]}
            version: {type: integer}
            expires: {$ref: "#/components/schemas/Time"}
            valid_until: {$ref: "#/components/schemas/Time"}
            record: {$ref: "#/components/schemas/Bytes"}
        channels:
          type: array
          items:
            $ref: "#/components/schemas/Channel"
            required: [state, revoked, enrolment]
            properties:
              state: {enum: [good, expired, void, stopped, revoked]}
              revoked: {type: boolean}
              enrolment: *enrolmentFields
    Channel:
      type: object
      required: [genesis, channel]
      properties:
        genesis: {type: string, pattern: "^[0-9a-f]{64}$"}
        channel: {type: [string, "null"]}
    Error:
      type: object
      additionalProperties: false
      required: [errors]
      properties:
        errors: {type: array, minItems: 1, items: {type: string}}
        code: {type: string, description: Stable. The texts are for people.}
        hint: {type: string}
