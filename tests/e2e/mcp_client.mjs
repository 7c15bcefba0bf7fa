// Makes a tool call for each line of standard input, with the official TypeScript client, and prints its result.

import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [transport, revision, command] = process.argv.slice(2);
const { SHEAF_URL, SHEAF_API_KEY, SHEAF_DOWNLOADS } = process.env;

const mode = revision === "legacy" ? revision : { pin: revision };
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
await client.connect(
  transport === "stdio"
    ? new StdioClientTransport({ command, args: ["mcp"], env: { SHEAF_URL, SHEAF_API_KEY, SHEAF_DOWNLOADS } })
    : new StreamableHTTPClientTransport(new URL(`${SHEAF_URL}/agent/mcp`), {
        requestInit: { headers: { "X-API-Key": SHEAF_API_KEY } },
      }),
);
// Once it has the list, the client holds each result to its tool's output schema.
await client.listTools();

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line))));
}
await client.close();
