// The app's service worker.
//
// Never stale: the page comes from the network whenever that answers. Never mixed: a release is stored whole or not at
// all, and a page is given stored files only from the release that it names, for as long as it stays open.

import { APP_FILE, PAGE, RELEASE_TAG, type Release } from "./release.ts";

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: Release;

/** A network that takes longer than this over the page counts as absent. */
const PATIENCE_MS = 5000;
const { scope } = self.registration;
/** Several copies of the app may share an origin. */
const PREFIX = `regscope ${scope} `;
/** Holds the release of each open page and worker, since this script is stopped whenever it is idle. */
const CLIENTS = `${PREFIX}clients`;

const releaseNamedIn = async (page: Response) => RELEASE_TAG.exec(await page.clone().text())?.[1];
const stored = (release: string, path: string) => caches.match(scope + path, { cacheName: PREFIX + release, ignoreVary: true });
const releaseOf = async (client: string) => (await stored("clients", client))?.text();

async function remember(client: string, release: string | undefined): Promise<void> {
  // With storage full, the client is served as one of no known release.
  if (client && release) await caches.open(CLIENTS).then((cache) => cache.put(scope + client, new Response(release))).catch(() => undefined);
}

async function download(path: string, integrity?: string): Promise<[string, Response]> {
  const response = await fetch(scope + path, { cache: "no-cache", integrity });
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  // A copy, since a browser refuses a page that was reached by a redirect.
  return [scope + path, new Response(await response.blob(), response)];
}

async function install(): Promise<void> {
  const page = await download(PAGE);
  // Hosts add to pages, so this one is known by its tag rather than by a hash.
  if ((await releaseNamedIn(page[1])) !== RELEASE.name) throw new Error("the site is between two releases");
  const files = await Promise.all(Object.entries(RELEASE.files).map(([path, integrity]) => download(path, integrity)));
  const cache = await caches.open(PREFIX + RELEASE.name);
  await Promise.all([page, ...files].map(([url, response]) => cache.put(url, response)));
  await self.skipWaiting();
}

async function dropUnusedReleases(): Promise<void> {
  const open = await self.clients.matchAll({ type: "all", includeUncontrolled: true });
  const used = await Promise.all(open.map(({ id }) => releaseOf(id)));
  const kept = new Set([RELEASE.name, "clients", ...used].map((name) => PREFIX + name));
  const unused = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && !kept.has(name));
  await Promise.all(unused.map((name) => caches.delete(name)));
  const clients = await caches.open(CLIENTS);
  const closed = (await clients.keys()).filter(({ url }) => !open.some(({ id }) => url === scope + id));
  await Promise.all(closed.map((entry) => clients.delete(entry)));
}

/** The page from its host, with all of its body, since a host may stall or cut it after the headers. */
async function freshPage(url: string): Promise<Response> {
  const page = await fetch(url, { cache: "no-cache", redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  // A copy outlives the signal. A redirect has no body to read, and cannot be copied.
  return page.type === "opaqueredirect" ? page : new Response(await page.blob(), page);
}

async function servePage({ request, resultingClientId }: FetchEvent): Promise<Response> {
  const answer = await freshPage(request.url).catch(() => undefined);
  const page = answer && answer.status < 500 ? answer : ((await stored(RELEASE.name, PAGE)) ?? (await fetch(request)));
  await remember(resultingClientId, await releaseNamedIn(page));
  return page;
}

async function serveFile({ request, clientId, resultingClientId }: FetchEvent, path: string): Promise<Response> {
  const release = await releaseOf(clientId);
  // A worker is of its page's release.
  await remember(resultingClientId, release);
  const own = release ? await stored(release, path) : undefined;
  return (
    own ??
    fetch(request, { cache: "no-cache" }).catch(async () => (release ? undefined : await stored(RELEASE.name, path)) ?? Response.error())
  );
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim().then(dropUnusedReleases)));

// A first visit loads before this script exists, so the page names its release afterwards.
self.addEventListener("message", (event) => event.waitUntil(remember((event.source as Client).id, String(event.data))));

self.addEventListener("fetch", (event) => {
  const { url, method, mode } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  const path = url.slice(scope.length).replace(/[?#].*/, "");
  if (mode === "navigate") {
    if (path === "" || path === PAGE) event.respondWith(servePage(event));
  } else if (APP_FILE.test(path)) {
    event.respondWith(serveFile(event, path));
  }
});
