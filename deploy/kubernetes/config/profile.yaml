# The peer whose blocks the guard and the signer read, and through which the signer posts roll-ups.
peer: org1-peer0:7051
msp_id: Org1MSP
msp_dir: /etc/selvage/member
tls_ca: /etc/selvage/member/peer-ca.crt
