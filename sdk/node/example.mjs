// Lights a campfire, and asks how much light gets past an explosion.
// Its argument is the URL that `emberline serve` prints.
import { setTimeout } from "node:timers/promises";
import { Client } from "@emberline/sdk";

const client = new Client(process.argv[2] ?? "", "node-example");
client.on("refusal", ({ message }) => console.error(`refused: ${message}`));
try {
  // These only queue their events.
  client.spawn({ effect: "campfire", id: 1, position: [4, 0, 0] });
  client.spawn({ effect: "explosion" });
  await client.flush();

  await setTimeout(2000);
  const { transmittance } = await client.sight({ from: [0, 3, 10], to: [0, 3, -10] });
  console.log(`${Math.round(100 * transmittance)}% of the light gets through the smoke`);
} finally {
  await client.close();
}
