// Carries one message to the harness and its answer back (docs/sdk-protocol.md).
//
// A synchronous tool, a draw and the clock cannot wait for the event loop, and Node has no synchronous
// sockets. So a connection is opened by Node and then read and written by its descriptor. An answer may wait
// for another call, so each exchange has a connection to itself, taken from a pool.
import { readSync, writeSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { setTimeout } from "node:timers/promises";

import { Stopped } from "./errors.js";

export type Message = Record<string, unknown>;

export interface Answer {
  call?: number;
  run?: boolean;
  result?: unknown;
  error?: string;
  state?: Record<string, unknown>;
  value?: number;
  stop?: string;
}

interface Handle {
  fd: number;
  setBlocking(blocking: boolean): void;
}

// A prompt answer is awaited without yielding to the event loop, so that recording adds no point at which
// tasks can overtake each other.
const promptMs = 20;
const longestPauseMs = 5;

const idle: Socket[] = [];
const piece = Buffer.allocUnsafe(1 << 16);
const neverSet = new Int32Array(new SharedArrayBuffer(4));

export function attached(): boolean {
  return Boolean(process.env.ELSEWISE_SOCKET);
}

export function ask(message: Message): Answer {
  const exchange = new Exchange(message, { blocking: true });
  while (!exchange.advance()) exchange.block();
  return exchange.answer();
}

export async function askAsync(message: Message): Promise<Answer> {
  const exchange = new Exchange(message, { blocking: false });
  while (!exchange.advance()) {
    if (exchange.waitedMs < promptMs && !exchange.isHeld()) exchange.block();
    else await setTimeout(1);
  }
  return exchange.answer();
}

class Exchange {
  waitedMs = 0;
  private readonly socket = idle.pop() ?? open();
  private readonly received: Buffer[] = [];
  private unsent: Buffer;

  /** A blocking read wakes as soon as the answer comes, but cannot be given up. */
  constructor(
    message: Message,
    private readonly mode: { blocking: boolean },
  ) {
    this.unsent = Buffer.from(JSON.stringify(message) + "\n");
  }

  /** Writes and reads what it can, and says whether the answer is complete. */
  advance(): boolean {
    try {
      const handle = (this.socket as unknown as { _handle: Handle })._handle;
      handle.setBlocking(this.mode.blocking);
      const { fd } = handle;
      while (this.unsent.length > 0) this.unsent = this.unsent.subarray(writeSync(fd, this.unsent));
      for (;;) {
        const size = readSync(fd, piece);
        if (size === 0) throw new Error("it closed the connection");
        this.received.push(Buffer.from(piece.subarray(0, size)));
        if (piece[size - 1] === 0x0a) return true;
      }
    } catch (error) {
      if (["EAGAIN", "EINTR"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
      this.socket.destroy();
      throw new Stopped(`elsewise: the harness is gone (${(error as Error).message})`);
    }
  }

  /** Whether the harness has said that the answer waits for another call's. */
  isHeld(): boolean {
    return this.received[0]?.[0] === 0x20;
  }

  /** Pauses for a quarter of the time waited so far. */
  block(): void {
    const pauseMs = Math.min(0.02 + this.waitedMs / 4, longestPauseMs);
    Atomics.wait(neverSet, 0, 0, pauseMs);
    this.waitedMs += pauseMs;
  }

  answer(): Answer {
    idle.push(this.socket);
    const answer: Answer = JSON.parse(Buffer.concat(this.received).toString());
    if (answer.stop !== undefined) throw new Stopped(`elsewise: ${answer.stop}`);
    return answer;
  }
}

/** A Unix socket is connected when `connect` returns. A failure shows at the first write. */
function open(): Socket {
  return connect({ path: process.env.ELSEWISE_SOCKET ?? "" })
    .pause()
    .unref()
    .on("error", () => undefined);
}
