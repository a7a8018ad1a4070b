// Starting once for many trials (docs/sdk-protocol.md, "Staying between trials").
import { once } from "node:events";
import { connect } from "node:net";

import { applyState, withState } from "./state.js";

/**
 * Runs `main`, and declares that all before this call is start-up, the same on every run, and that `main`
 * keeps nothing in memory from one call to the next but declared state. An experiment then pays for the
 * start-up once, and calls `main` for each trial. Call it last.
 */
export async function start(main: () => unknown): Promise<void> {
  const path = process.env.ELSEWISE_WARM;
  delete process.env.ELSEWISE_WARM;
  const line = path ? connect(path) : undefined;
  const orders = line?.[Symbol.asyncIterator]();
  if (!line || !orders || (await orders.next()).done) {
    await main();
    return;
  }
  const initial = withState({});
  do {
    line.unref();
    await main();
    await once(process, "beforeExit"); // where a process started for this trial alone would end
    line.ref();
    applyState(structuredClone(initial));
    line.write(`${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
  } while (!(await orders.next()).done);
}
