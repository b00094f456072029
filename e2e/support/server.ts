import { createServer, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export interface Site {
  origin: string;
  /** Every path that has been asked for, in order. */
  requests: string[];
  /** Serves a page or a file of the test's own, and gives its address. */
  add: (path: string, body: string | Buffer, headers?: OutgoingHttpHeaders) => string;
  /** Has the test answer a path itself. */
  handle: (path: string, answer: (response: ServerResponse) => void) => void;
  close: () => void;
}

/** Serves a folder on loopback under `prefix`, to any origin. */
export async function serve(folder: string, prefix = ""): Promise<Site> {
  const files = sirv(folder, { dev: true });
  const added = new Map<string, (response: ServerResponse) => void>();
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const path = request.url ?? "/";
    const own = added.get(path);
    requests.push(path);
    response.setHeader("Access-Control-Allow-Origin", "*");
    if (own) {
      own(response);
    } else if (path === "/favicon.ico") {
      response.writeHead(204).end();
    } else if (path.startsWith(`${prefix}/`)) {
      request.url = path.slice(prefix.length);
      files(request, response);
    } else {
      response.writeHead(404).end();
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    requests,
    add: (path, body, headers = {}) => {
      added.set(path, (response) => response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", ...headers }).end(body));
      return origin + path;
    },
    handle: (path, answer) => added.set(path, answer),
    close: () => server.close().closeAllConnections(),
  };
}
