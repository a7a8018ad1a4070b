// The address after "#/" names what is shown, so that Back, reload and links to a step all work.
import { useEffect, useState } from "preact/hooks";
import { report } from "./source";

const current = (): string => location.hash.slice(2) || (report?.start ?? "runs");

export function useRoute(): string {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = () => setRoute(current());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function go(route: string): void {
  location.hash = `#/${route}`;
}

/** Leaves the present page out of the history. */
export function redirect(route: string): void {
  location.replace(`#/${route}`);
}

/** Keeps the address in step with a selection, once that has settled: browsers ration such updates. */
export function useAddress(route: string | null): void {
  const settleMs = 150;
  useEffect(() => {
    if (route === null) return;
    const page = location.hash;
    const update = () => location.hash === page && history.replaceState(null, "", `#/${route}`);
    const timer = setTimeout(update, settleMs);
    return () => clearTimeout(timer);
  }, [route]);
}

const remembered = new Map<string, unknown>();

/** State that is still there when the user comes back to this page. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const [key] = useState(`${current()} ${name}`);
  const [value, setValue] = useState((remembered.get(key) ?? initial) as T);
  remembered.set(key, value);
  return [value, setValue];
}
