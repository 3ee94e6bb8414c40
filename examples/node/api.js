// ltga's API, straight from protos/. The server's address is the first argument.
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const definition = protoLoader.loadSync(["ltga/v1/optimizer.proto", "ltga/v1/evaluator.proto"], {
  includeDirs: [fileURLToPath(new URL("../../protos", import.meta.url))],
  longs: Number,
  enums: String,
  defaults: true,
});

export const api = grpc.loadPackageDefinition(definition).ltga.v1;
export const address = process.argv[2] ?? "localhost:50051";
export const credentials = grpc.credentials.createInsecure();
