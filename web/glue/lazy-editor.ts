// Stands in for the editor until its code has loaded, so that the first picture does not wait for it.

import type { EditorCallbacks, TextEditor } from "./editor.ts";

export function mountEditor(
  parent: HTMLElement,
  onChange: EditorCallbacks["onChange"],
  onPoint: EditorCallbacks["onPoint"],
  onLine: EditorCallbacks["onLine"],
): TextEditor {
  let editor: TextEditor | undefined;
  let destroyed = false;
  const backlog = new Map<string, (editor: TextEditor) => void>();
  const call = (name: string, act: (editor: TextEditor) => void): void => {
    if (editor) act(editor);
    else backlog.set(name, act);
  };
  import("./editor.js").then(
    ({ createEditor }) => {
      if (destroyed) return;
      editor = createEditor(parent, { onChange, onPoint, onLine });
      for (const act of backlog.values()) act(editor);
      backlog.clear();
    },
    () => (parent.textContent = "The editor could not be loaded. Reload the page to try again."),
  );
  return {
    setText: (...text) => call("text", (editor) => editor.setText(...text)),
    setError: (...error) => call("error", (editor) => editor.setError(...error)),
    setLines: (...lines) => call("lines", (editor) => editor.setLines(...lines)),
    destroy: () => {
      destroyed = true;
      editor?.destroy();
    },
  };
}
