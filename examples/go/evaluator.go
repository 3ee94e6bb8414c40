package main

import (
	"bytes"
	"context"
	"log"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ltga "example/ltga/v1"
)

// fitness is of traps of four bits: four ones score 4, and any other block 3 less its ones.
func fitness(bits []byte) (total float64) {
	for ; len(bits) >= 4; bits = bits[4:] {
		if ones := bytes.Count(bits[:4], []byte{1}); ones == 4 {
			total += 4
		} else {
			total += float64(3 - ones)
		}
	}
	return total
}

// evaluate works for the pool, and joins it again whenever the server has been away.
func evaluate(ctx context.Context, connection *grpc.ClientConn) error {
	for {
		err := join(ctx, ltga.NewPoolServiceClient(connection))
		if status.Code(err) != codes.Unavailable {
			return err
		}
		log.Println(err)
		time.Sleep(time.Second)
	}
}

func join(ctx context.Context, pools ltga.PoolServiceClient) error {
	stream, err := pools.Join(ctx)
	if err != nil {
		return err
	}
	request := &ltga.JoinRequest{Kind: &ltga.JoinRequest_Hello{Hello: &ltga.Hello{Pool: "go"}}}
	for {
		_ = stream.Send(request) // If the stream has ended, Recv gives the cause.
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		batch, n := response.Batch, int(response.Batch.VariableCount)
		answer := &ltga.EvaluateResponse{BatchId: batch.BatchId}
		for i := range batch.Ids {
			answer.Fitness = append(answer.Fitness, fitness(batch.Candidates[i*n:(i+1)*n]))
		}
		request = &ltga.JoinRequest{Kind: &ltga.JoinRequest_Answer{Answer: answer}}
	}
}
