// The conformance cases in JavaScript. agent.py has the same ones; the argument names the one to run.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

import * as elsewise from "elsewise";

const { tool } = elsewise;
const note = tool("note", (seen) => console.log(JSON.stringify(seen)), { parameters: ["seen"] });
const checkpoint = tool("checkpoint", () => "here");

const cases = {
  basic() {
    const find = tool("lookup", ({ order }) => ({ order, balance: 40 }), { ignore: ["trace"] });
    let found;
    try {
      found = find({ order: 7, trace: Math.random() }, { frameworkContext: Math.random() });
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      found = { caught: error.message };
    }
    note(found);
    elsewise.outcome(found.balance === 0, found.balance);
  },

  errors() {
    class NotFound extends Error {}
    const fail = () => {
      throw new NotFound("no order 7");
    };
    try {
      tool("lookup", fail, { effects: "environment", errors: [NotFound] })();
    } catch (error) {
      if (error instanceof NotFound) note(error.message);
    }
  },

  effects() {
    const ran = [];
    for (const effects of ["memory", "environment", "remote"]) tool(effects, () => ran.push(effects), { effects })();
    checkpoint();
    elsewise.outcome(ran.includes("memory"), ran.length);
  },

  state() {
    class Order {
      day = new Date("2026-01-02");
      year() {
        return this.day.getUTCFullYear();
      }
    }
    const shop = elsewise.state("shop", { orders: new Map(), tags: new Set(), log: [], old: 1 }, [Order]);
    const { log } = shop;
    const order = ({ number }) => {
      shop.orders.set(number, new Order());
      shop.tags.add("new");
      log.push(number);
      delete shop.old;
    };
    tool("order", order, { effects: "environment" })({ number: 7 });
    checkpoint();
    note([shop.orders.get(7).year(), shop.tags.has("new"), log, "old" in shop]);
  },

  async concurrent() {
    const square = tool("square", async ({ n }) => await setTimeout(Math.random() * 50, n * n));
    note(await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((n) => square({ n }))));
  },

  async overtaken() {
    let finishFirst;
    const secondDone = new Promise((resolve) => (finishFirst = resolve));
    const fetch = tool("fetch", async ({ n }) => void (n === 1 && (await secondDone)), { effects: "remote" });
    const use = async (n) => {
      await fetch({ n });
      appendFileSync("order.txt", String(n));
      finishFirst();
    };
    await Promise.all([use(1), use(2)]);
  },

  async nested() {
    const inner = tool("inner", ({ n }) => Promise.resolve(n + 1));
    const outer = tool("outer", async ({ n }) => 10 * (await inner({ n })), { effects: "environment" });
    note(await outer({ n: 1 }));
  },

  noisy() {
    note(tool("roll", Math.random)());
  },

  world() {
    for (let retry = 0; retry < Number(process.env.RETRIES ?? 0); retry++) elsewise.random("backoff")();
    const dice = elsewise.random("dice");
    note({ draws: [dice(), dice()], now: elsewise.now() / 1000 });
  },

  large() {
    const text = tool("read", () => "é\n😀".repeat(500_000), { effects: "environment" })();
    note(text === "é\n😀".repeat(500_000));
  },

  fickle() {
    try {
      tool(Math.random().toString(36), () => 1)();
    } catch (error) {
      if (error instanceof elsewise.Stopped) console.error("was stopped");
    }
  },
};

await cases[process.argv[2]]();
