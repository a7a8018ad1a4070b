// Where the page's data comes from: the report that holds it, or the server of `elsewise view`.
// tools/cli/viewer/resources.h lists the paths.
import { useEffect, useState } from "preact/hooks";
import type { Failure } from "./types";

interface Contents {
  start: string;
  resources: Record<string, unknown>;
}

export const report = JSON.parse(
  document.getElementById("contents")?.textContent ?? "null",
) as Contents | null;

export const has = (path: string): boolean => !report || Object.hasOwn(report.resources, path);

/** Rejects with a `Failure`. */
async function ask<T>(path: string, options?: RequestInit): Promise<T> {
  const response = await fetch(`api/${path}${location.search}`, options).catch(() =>
    Promise.reject({ error: "the viewer's server does not answer", remedy: "Start 'elsewise view' again." }),
  );
  const json: unknown = await response.json();
  return response.ok ? (json as T) : Promise.reject(json);
}

export const get = <T>(path: string): Promise<T> => ask(path);

export const post = <T>(path: string, body: object = {}): Promise<T> =>
  ask(path, { method: "POST", body: JSON.stringify(body) });

export interface Loading<T> {
  value?: T;
  failure?: Failure;
}

function held<T>(path: string, { resources }: Contents): Loading<T> {
  return has(path)
    ? { value: resources[path] as T }
    : { failure: { error: "this report does not hold that" } };
}

/** Has neither a value nor a failure until the resource arrives, or if the path is null. */
export function useResource<T>(path: string | null): Loading<T> {
  const [loaded, setLoaded] = useState<Loading<T> & { path?: string }>({});
  useEffect(() => {
    if (report || path === null) return;
    let wanted = true;
    get<T>(path).then(
      (value) => wanted && setLoaded({ path, value }),
      (failure: Failure) => wanted && setLoaded({ path, failure }),
    );
    return () => (wanted = false);
  }, [path]);
  if (path === null) return {};
  if (report) return held(path, report);
  return loaded.path === path ? loaded : {};
}
