// Joins the pool "node" and scores its candidates:  node evaluator.js [HOST:PORT]
import grpc from "@grpc/grpc-js";
import { address, api, credentials } from "./api.js";

// Traps of four bits: a block of ones scores 4, and any other the more, the fewer ones it has.
function fitness(bits) {
  let total = 0;
  for (let start = 0; start < bits.length; start += 4) {
    const ones = bits.subarray(start, start + 4).reduce((sum, bit) => sum + bit, 0);
    total += ones === 4 ? 4 : 3 - ones;
  }
  return total;
}

const pools = new api.PoolService(address, credentials);

function join() {
  const stream = pools.Join();
  stream.write({ hello: { pool: "node" } });
  stream.on("data", ({ batch: { batchId, ids, variableCount: n, candidates } }) => {
    const scores = ids.map((_, i) => fitness(candidates.subarray(i * n, (i + 1) * n)));
    stream.write({ answer: { batchId, fitness: scores } });
  });
  stream.on("error", (error) => {
    console.error(error.message);
    if (error.code === grpc.status.UNAVAILABLE) setTimeout(join, 1000);
    else process.exitCode = 1;
  });
}

join();
