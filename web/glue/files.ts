// Inflates and decodes files with the browser's own libraries. Ours would add 150 kB of tables to every engine.

import type { Engine } from "bindings/program.js";

declare class FileReaderSync {
  readAsText(blob: Blob): string;
}

/** The engine refuses more than this, so a decompression bomb is followed no further. */
const MOST_BYTES = 128 << 20;
const HEAD_BYTES = 64;

const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

function inflate(file: Blob): Promise<Blob> {
  let total = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      output.enqueue(chunk);
      if ((total += chunk.length) > MOST_BYTES) output.terminate();
    },
  });
  return new Response(file.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit)).blob();
}

/** A file's content as an engine takes it, or why it cannot be had. */
export async function contentOf(file: Blob, engine: Engine): Promise<Uint8Array | string> {
  const magic = await bytesOf(file.slice(0, 2)).catch(() => undefined);
  if (!magic) return "it could not be read, or has changed since it was chosen";
  const content = magic[0] === 0x1f && magic[1] === 0x8b ? await inflate(file).catch(() => undefined) : file;
  if (!content) return "it is gzipped, and cut short or corrupt, or is several gzip files joined, which a browser cannot inflate";
  // One byte past the limit is enough for the engine to refuse it.
  if (content.size > MOST_BYTES) return bytesOf(content.slice(0, MOST_BYTES + 1));
  if (engine.isBinary(await bytesOf(content.slice(0, HEAD_BYTES)))) return bytesOf(content);
  // A type could name a charset, which the command would not see.
  return new TextEncoder().encode(new FileReaderSync().readAsText(content.slice()));
}
