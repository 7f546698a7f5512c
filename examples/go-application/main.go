// Creates an asset with a sealed transaction, through the official Fabric Gateway SDK.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/hyperledger/fabric-gateway/pkg/client"
	"github.com/hyperledger/fabric-gateway/pkg/identity"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"selvage.example/selvage"
)

var (
	peer       = flag.String("peer", "127.0.0.1:7051", "the gateway peer")
	tlsCA      = flag.String("tls-ca", "", "the peer's TLS CA; without it, no TLS")
	channel    = flag.String("channel", "mychannel", "the channel")
	mspID      = flag.String("msp-id", "Org1MSP", "the user's organisation")
	cert       = flag.String("cert", "", "the user's certificate")
	privateKey = flag.String("private-key", "", "the user's ECDSA key")
	signers    = flag.String("signers", "127.0.0.1:7800", "signers, with commas between them")
	sealKey    = flag.String("seal", "", "the key in the signer; the token is SELVAGE_TOKEN")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func connect() *client.Gateway {
	transport := insecure.NewCredentials()
	if *tlsCA != "" {
		transport = must(credentials.NewClientTLSFromFile(*tlsCA, ""))
	}
	connection := must(grpc.NewClient(*peer, grpc.WithTransportCredentials(transport)))
	certificate := must(identity.CertificateFromPEM(must(os.ReadFile(*cert))))
	key := must(identity.PrivateKeyFromPEM(must(os.ReadFile(*privateKey))))
	return must(client.Connect(
		must(identity.NewX509Identity(*mspID, certificate)),
		client.WithSign(must(identity.NewPrivateKeySign(key))),
		client.WithClientConnection(connection),
	))
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() != 3 || *cert == "" || *privateKey == "" || *sealKey == "" {
		log.Fatal("usage: go-application --cert FILE --private-key FILE --seal KEY ID OWNER DATA")
	}
	sealer := must(selvage.NewSealer(selvage.Config{
		Signers: strings.Split(*signers, ","),
		Token:   os.Getenv("SELVAGE_TOKEN"),
		Key:     *sealKey,
	}))
	gateway := connect()
	defer gateway.Close()
	contract := gateway.GetNetwork(*channel).GetContract("asset")

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	sealed := sealedContract{contract, gateway, sealer}
	must(sealed.Submit(ctx, "CreateAsset", client.WithArguments(flag.Args()...)))
	asset := must(contract.EvaluateWithContext(ctx, "ReadAsset", client.WithArguments(flag.Arg(0))))
	fmt.Printf("%s\n", asset)
}
