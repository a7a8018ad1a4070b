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

/** State that is still there when the user comes back to this entry of the history. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const entry = () => history.state as Record<string, T> | null;
  const [value, setValue] = useState(entry()?.[name] ?? initial);
  const remember = (next: T) => {
    setValue(next);
    history.replaceState({ ...entry(), [name]: next }, "");
  };
  return [value, remember];
}
