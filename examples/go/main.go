// A client and an evaluator for the pool "go". With protoc, protoc-gen-go and protoc-gen-go-grpc:
//
//	go generate && go mod tidy && go build
//	./example evaluate &
//	./example solve
//
// Both send $LTGA_TOKEN, if it is set. Beyond this machine, that needs -tls-ca.
package main

//go:generate sh -c "protoc -I ../../protos --go_out=. --go-grpc_out=. ../../protos/ltga/v1/*.proto"

import (
	"context"
	"flag"
	"log"
	"net"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
)

func main() {
	server := flag.String("server", "localhost:50051", "HOST:PORT")
	authority := flag.String("tls-ca", "", "encrypt, trusting only this PEM file")
	flag.Parse()

	security := grpc.WithInsecure()
	if *authority != "" {
		trust, err := credentials.NewClientTLSFromFile(*authority, "")
		check(err)
		security = grpc.WithTransportCredentials(trust)
	}
	ctx := context.Background()
	if token := os.Getenv("LTGA_TOKEN"); token != "" {
		host, _, _ := net.SplitHostPort(*server)
		if *authority == "" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			log.Fatal("the token would travel unencrypted; give -tls-ca")
		}
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	connection, err := grpc.Dial(*server, security)
	check(err)
	defer connection.Close()

	switch flag.Arg(0) {
	case "solve":
		check(solve(ctx, connection))
	case "evaluate":
		check(evaluate(ctx, connection))
	default:
		log.Fatal("usage: example [-server HOST:PORT] [-tls-ca FILE] solve|evaluate")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
