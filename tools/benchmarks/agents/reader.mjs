// Reads through the TypeScript SDK. Usage: PAGES SIZE
import { openSync, readSync } from "node:fs";

import { tool } from "elsewise";

const book = openSync(process.env.BOOK);
const read = tool(
  "read",
  async ({ page, size }) => {
    const bytes = Buffer.alloc(size);
    return bytes.toString("utf8", 0, readSync(book, bytes, 0, size, page * size));
  },
  { effects: "environment" },
);

const [pages, size] = process.argv.slice(2).map(Number);
for (let page = 0; page < pages; page++) await read({ page, size });
