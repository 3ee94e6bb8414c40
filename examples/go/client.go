package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	ltga "example/ltga/v1"
)

// solve starts a run and follows it to its result.
func solve(ctx context.Context, connection *grpc.ClientConn) error {
	spec := &ltga.RunSpec{
		Problem: &ltga.ProblemSpec{
			Plugin:     "remote",
			Parameters: map[string]string{"pool": "go", "variables": "40"},
		},
		Settings: &ltga.Settings{Seed: proto.Int64(1), Target: proto.Float64(40)},
	}
	request := &ltga.OptimizeRequest{Name: "traps from Go", Spec: spec}
	stream, err := ltga.NewOptimizerServiceClient(connection).Optimize(ctx, request)
	if err != nil {
		return err
	}
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		if update := response.GetUpdate(); update != nil {
			log.Println("best so far:", update.GetBestFitness(), update.Notice)
		}
		if result := response.GetResult(); result != nil {
			if result.StopReason == ltga.StopReason_STOP_REASON_FAILED {
				return errors.New(result.Error)
			}
			fmt.Printf("best fitness %g: %v\n", result.GetBestFitness(), result.BestSolution)
			return nil
		}
	}
}
