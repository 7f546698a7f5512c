"""What a page takes for granted, under the names that Getting started gives it."""

from support.signer import DEV_TOKEN


def network(reader):
    reader.do("""
        selvage registry --listen 127.0.0.1:7801 --id registry:1 &
        selvage demo chaincode --listen 127.0.0.1:7802 &
        CHAINCODE_PID=$!
        selvage sandbox --dir net --listen 127.0.0.1:7803 \\
            --chaincode selvage-registry=127.0.0.1:7801 --chaincode asset=127.0.0.1:7802 &
        export SELVAGE_PROFILE=net/org1-user1.yaml
    """)


def signer(reader, *options):
    """In memory, since a keystore takes half a second of scrypt to open."""
    reader.do(f"""
        export SELVAGE_SIGNER=127.0.0.1:7800 SELVAGE_TOKEN={DEV_TOKEN}
        selvage signer --dev --listen 127.0.0.1:7800 {" ".join(options)} &
    """)


def signer_with_a_keystore(reader):
    reader.do("""
        umask 077
        head -c 32 /dev/urandom | base64 > signer.key
        SELVAGE_TOKEN=$(selvage signer init --keystore signer.db --key-file signer.key)
        export SELVAGE_SIGNER=127.0.0.1:7800 SELVAGE_TOKEN
        selvage signer --keystore signer.db --key-file signer.key --listen 127.0.0.1:7800 &
    """)


def sealed_ledger(reader, start_signer=signer):
    """Block 1 enrols `user1`, and block 2 has its sealed transaction, `TX_ID`."""
    network(reader)
    start_signer(reader)
    reader.do("""
        selvage signer create-key user1
        selvage root create --out org1-root.key
        selvage trust create --root Org1MSP=org1-root.pub --require asset --out trust.yaml
        selvage enrol --trust trust.yaml --authority org1-root.key --key user1
        TX_ID=$(selvage submit --json --seal user1 asset CreateAsset bolt1 buyer linen |
            jq -r .tx_id)
    """)


def witness(reader):
    reader.do(
        "selvage witness create --trust trust.yaml --authority org1-root.key --out witness.key"
    )


def certificates(reader, *names):
    """`ca.pem`, and `NAME.pem` with `NAME.key` for loopback."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    reader.do(f"{request} -subj /CN=ca -keyout ca.key -out ca.pem")
    for name in names:
        reader.do(
            f"{request} -subj /CN={name} -keyout {name}.key -out {name}.pem -CA ca.pem"
            " -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
        )
