import { useLayoutEffect } from "preact/hooks";

export const shortcuts = [
  ["j  k  ↓  ↑", "Next or previous row"],
  ["Home  End", "First or last row"],
  ["Enter", "Open the row"],
  ["/", "Search"],
  ["n", "Next difference"],
  ["e", "Edit the step"],
  ["Ctrl+Enter", "Measure the edit's effect"],
  ["Esc", "Leave a field"],
  ["t", "Light or dark"],
  ["?", "These keys"],
] as const;

const isTyping = (target: EventTarget | null): target is HTMLElement =>
  target instanceof HTMLElement &&
  target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/** Acts on single keys anywhere on the page, unless the user is typing. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (isTyping(event.target)) {
        if (event.key === "Escape") event.target.blur();
      } else if (Object.hasOwn(actions, event.key) && !(event.ctrlKey || event.metaKey || event.altKey)) {
        event.preventDefault();
        actions[event.key]?.();
      }
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
