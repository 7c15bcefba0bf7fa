// Connects by OAuth with the official TypeScript client. Prints the address to visit, reads where that ended,
// proposes, refreshes, and prints what came of it.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [address, back, wanted] = process.argv.slice(2);
const kept = {};
const authProvider = {
  redirectUrl: back,
  clientMetadata: { client_name: "Helper", redirect_uris: [back] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (state) => void (kept.discovery = state),
  redirectToAuthorization: (url) => console.log(url.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(address), { authProvider });
const client = new Client({ name: "test", version: "1" });

const first = transport();
await client.connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const [landed] = await once(createInterface({ input: process.stdin }), "line");
await first.finishAuth(new URL(landed).searchParams);

await client.connect(transport());
const proposed = await client.callTool({ name: "create_request", arguments: JSON.parse(wanted) });
const before = kept.tokens.access_token;
kept.tokens.access_token = "expired";
await client.callTool({ name: "list_requests", arguments: {} });
console.log(JSON.stringify({ proposed: proposed.structuredContent, tokens: [before, kept.tokens.access_token] }));
await client.close();
