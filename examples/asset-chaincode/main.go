// Command selvage-asset-chaincode serves the asset chaincode to Fabric peers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/hyperledger/fabric-chaincode-go/v2/shim"
)

const (
	exitUsage      = 2
	exitUnfinished = 3
)

func main() {
	listen := flag.String("listen", "127.0.0.1:9999", "the `address` that peers dial")
	id := flag.String("id", "", "the `package id` under which the chaincode is installed")
	certFile := flag.String("tls-cert", "", "serve TLS with the certificate in this PEM `file`")
	keyFile := flag.String("tls-key", "", "the PEM `file` with that certificate's key")
	flag.Parse()

	if flag.NArg() > 0 {
		fail(exitUsage, fmt.Errorf("unexpected argument %q", flag.Arg(0)))
	}
	if *id == "" {
		fail(exitUsage, errors.New("--id is missing: pass the chaincode's package id"))
	}
	tls, err := loadTLS(*certFile, *keyFile)
	if err != nil {
		fail(exitUsage, err)
	}
	server := shim.ChaincodeServer{CCID: *id, Address: *listen, CC: chaincode{}, TLSProps: tls}
	if err := server.Start(); err != nil {
		fail(exitUnfinished, err)
	}
}

func loadTLS(certFile, keyFile string) (tls shim.TLSProperties, err error) {
	if (certFile == "") != (keyFile == "") {
		return tls, errors.New("--tls-cert and --tls-key go together")
	}
	if certFile == "" {
		return shim.TLSProperties{Disabled: true}, nil
	}
	if tls.Cert, err = os.ReadFile(certFile); err != nil {
		return tls, err
	}
	tls.Key, err = os.ReadFile(keyFile)
	return tls, err
}

func fail(code int, err error) {
	fmt.Fprintln(os.Stderr, "selvage-asset-chaincode: error:", err)
	os.Exit(code)
}
