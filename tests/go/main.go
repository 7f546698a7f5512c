// Drives the Go client for the end-to-end tests: one JSON request on stdin, one answer on stdout.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"log"
	"os"

	"selvage.example/selvage"
)

type request struct {
	selvage.Config
	PEM          *struct{ CA, Cert, Key string }
	Proposal     []byte
	PeerMessages []string
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func run(r request) ([]byte, error) {
	if r.PeerMessages != nil {
		return nil, selvage.GuardRefusal(r.PeerMessages...)
	}
	if r.PEM != nil {
		pair := must(tls.X509KeyPair([]byte(r.PEM.Cert), []byte(r.PEM.Key)))
		r.TLS = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
		r.TLS.RootCAs.AppendCertsFromPEM([]byte(r.PEM.CA))
	}
	return must(selvage.NewSealer(r.Config)).Seal(context.Background(), r.Proposal)
}

func main() {
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		log.Fatal(err)
	}
	var answer struct {
		Sealed []byte
		Signer *selvage.SignerError
		Guard  *selvage.GuardError
	}
	var err error
	answer.Sealed, err = run(r)
	if err != nil && !errors.As(err, &answer.Signer) && !errors.As(err, &answer.Guard) {
		log.Fatal(err)
	}
	must(os.Stdout.Write(must(json.Marshal(answer))))
}
