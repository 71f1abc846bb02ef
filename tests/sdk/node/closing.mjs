// Ends clients in each way, and checks that Linux then lists no more threads and open files than before.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { Client } from "@emberline/sdk";

const url = isMainThread ? process.argv[2] : workerData;

function held() {
  return { threads: readdirSync("/proc/self/task").length, files: readdirSync("/proc/self/fd").length };
}

function hasClientThread() {
  try {
    const names = readdirSync("/proc/self/task").map((id) => readFileSync(`/proc/self/task/${id}/comm`, "utf8"));
    return names.some((name) => /emberline|tokio/.test(name));
  } catch {
    // A thread has ended as it was being listed.
    return true;
  }
}

async function waitForClientThreads() {
  while (hasClientThread()) await setTimeout(10);
}

async function connectedClient() {
  const client = new Client(url, "closing");
  client.spawn({ effect: "sparks" });
  await client.flush();
  return client;
}

async function endClientsInEachWay() {
  const clients = await Promise.all(Array.from({ length: 5 }, connectedClient));
  assert.ok(hasClientThread());
  await Promise.all(clients.map((client) => client.close()));
  // Closing again does nothing.
  await clients[0][Symbol.asyncDispose]();
  await new Client(url, "never-connected").close();

  const worker = new Worker(new URL(import.meta.url), { workerData: url });
  await once(worker, "message");
  await worker.terminate();
  await waitForClientThreads();
}

if (isMainThread) {
  // Node and the library each make some things once, at their first use.
  await endClientsInEachWay();
  const before = held();
  await endClientsInEachWay();
  assert.deepEqual(held(), before);
} else {
  await connectedClient();
  parentPort.postMessage("connected");
}
