// Starts a run for the pool "node" and follows it:  node client.js [HOST:PORT]
import { address, api, credentials } from "./api.js";

const spec = {
  problem: { plugin: "remote", parameters: { pool: "node", variables: "40" } },
  settings: { seed: 1, target: 40 },
};

const optimizer = new api.OptimizerService(address, credentials);
for await (const { update, result } of optimizer.Optimize({ spec })) {
  if (update) console.error(update.notice || `best so far: ${update.bestFitness ?? "none"}`);
  if (result) console.log(`best fitness ${result.bestFitness}: ${result.bestSolution.join("")}`);
}
